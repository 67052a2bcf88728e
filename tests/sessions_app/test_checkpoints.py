import uuid

from common import home
from node.holder import client as holder
from node.holder.protocol import WINDOW
from sessions_app import checkpoints, places
from tests.support.waiting import wait_for


def test_a_checkpoint_has_all_of_the_scrollback_and_none_of_a_flood(lab, settings):
    settings.HOME = lab.folder("commander")
    home.private_folder(places.sockets())
    launch = places.Places(uuid.uuid4())
    script = "seq -f '%0100g' 2000; echo done; read go; exec yes"
    holder.start(argv=["sh", "-c", script], env=lab.env, socket_path=launch.socket, state_dir=launch.terminal)
    terminal = holder.Holder(launch.socket, timeout=30)
    wait_for(lambda: "done" in terminal.screen().text, "the scrollback")

    still = checkpoints.take(launch).snapshot
    terminal.type_once("go", b"\n")
    wait_for(lambda: "y\ny" in terminal.screen().text, "the flood")
    flooded = wait_for(lambda: checkpoints.take(launch), "a checkpoint").snapshot
    terminal.stop()

    assert all(f"{number:0100}".encode() in still for number in (1, 2000))
    assert len(flooded) < len(still) + WINDOW
