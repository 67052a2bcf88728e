"""Requests and commands ask a running server's indexer to change scan state."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from common import home
from common.errors import Unavailable
from tests.support.conversation_files import Chat
from tests.support.processes import descendants_with
from tests.support.waiting import wait_for
from transcripts.scanning import jobs

pytestmark = pytest.mark.no_forks


@jobs.in_indexer(0.01)
def never_answered() -> None:
    raise AssertionError("it ran in the asking process")


def waits_for_the_scan_lock(process, commander):
    """Whether a job is queued behind the indexer's own round, which waits too."""
    queue = str(commander.home / "scan-queue.lock")
    return [file.path for file in psutil.Process(process.pid).open_files()].count(queue) == 2


def test_a_job_outlives_its_indexer_and_the_server_never_waits_for_the_lock(commander, lab):
    chat = Chat(lab.config_dir).user("walrus").assistant("Done").aged()
    url = f"/claude-sessions/{chat.sid}"
    wait_for(lambda: commander.api.results("/search", q="walrus"), "the index")
    (indexer,) = descendants_with("indexer", of=commander.process.pid)

    with ThreadPoolExecutor() as pool:
        with home.locked(commander.home / "scan.lock"):
            trashing = pool.submit(commander.api.post, f"{url}/trash")
            wait_for(lambda: waits_for_the_scan_lock(indexer, commander), "the job")
            opened = [file.path for file in psutil.Process(commander.process.pid).open_files()]
            assert [path for path in opened if "/scan" in path and path.endswith(".lock")] == []
            indexer.kill()
        assert trashing.result().json()["place"] == "trash"

    chat.user("written again")
    refused = commander.api.post(f"{url}/restore")
    assert (refused.status_code, refused.json()["code"]) == (409, "EXISTS")


def test_commands_beside_a_server_have_its_indexer_scan(commander, lab):
    Chat(lab.config_dir).user("walrus").assistant("Done")
    (indexer,) = wait_for(lambda: descendants_with("indexer", of=commander.process.pid), "the indexer")
    with ThreadPoolExecutor() as pool:
        with home.locked(commander.home / "scan.lock"):
            usage = pool.submit(commander.run, "usage", "--json")
            wait_for(lambda: waits_for_the_scan_lock(indexer, commander), "the job")
        assert json.loads(usage.result().stdout)["totals"]["output"] == 5
    assert "1 transcripts" in commander.run("scan").stdout


def test_a_deleted_socket_is_made_again(commander, lab):
    chat = Chat(lab.config_dir).user("walrus").aged()
    path = home.socket_folder(commander.home) / "indexer.sock"
    path.unlink()
    wait_for(path.exists, "the new socket")
    assert commander.api.ok("POST", f"/claude-sessions/{chat.sid}/trash")["place"] == "trash"


def test_a_job_outlives_the_deletion_of_the_sockets_folder(commander, lab):
    chat = Chat(lab.config_dir).user("walrus").assistant("Done").aged()
    wait_for(lambda: commander.api.results("/search", q="walrus"), "the index")
    (indexer,) = descendants_with("indexer", of=commander.process.pid)

    with ThreadPoolExecutor() as pool:
        with home.locked(commander.home / "scan.lock"):
            trashing = pool.submit(commander.api.post, f"/claude-sessions/{chat.sid}/trash")
            wait_for(lambda: waits_for_the_scan_lock(indexer, commander), "the job")
            shutil.rmtree(home.socket_folder(commander.home))
            wait_for(lambda: not indexer.is_running(), "the indexer to be replaced")
        assert trashing.result().json().get("place") == "trash"


def test_the_server_never_does_a_job_itself(settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    monkeypatch.setattr(jobs, "may_run_here", False)
    with pytest.raises(Unavailable, match="starting or stopping"):
        never_answered()


def test_a_job_that_gets_no_answer_is_refused_after_its_limit(settings, tmp_path):
    settings.HOME = tmp_path
    home.private_folder(jobs.socket_path().parent)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(jobs.socket_path()))
        listener.listen()
        with pytest.raises(Unavailable) as refusal:
            never_answered()
    jobs.socket_path().unlink()
    assert refusal.value.code == "INDEXER_BUSY"
