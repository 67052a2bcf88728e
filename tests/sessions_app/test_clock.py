"""The machine's clock is set back, as the server and the CLI see it."""

import shutil
import subprocess
import sys
import threading
from datetime import datetime, timedelta

import pytest

from claude_code.program.scripted_model import hold, text
from tests.support.commander import PROGRAM

# libfaketime 0.9.10 makes Python's `time.sleep` fail, so the server's clock is shifted from inside.
SHIFTED_SERVER = """
import datetime, os, pathlib, runpy, sys, time
from django.utils import timezone
true_time, offset = time.time, pathlib.Path(sys.argv[1])
time.time = lambda: true_time() + int(offset.read_text() or 0)
timezone.now = lambda: datetime.datetime.fromtimestamp(time.time(), datetime.UTC)
sys.argv = sys.argv[2:]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.skipif(not shutil.which("faketime"), reason="faketime is not installed.")
def test_the_queue_goes_on_when_the_clock_is_set_back_during_a_turn(make_commander, lab):
    library = subprocess.check_output(["faketime", "-m", "now", "printenv", "LD_PRELOAD"], text=True).strip()
    offset = lab.write("clock", "+0")
    shifted = {
        "LD_PRELOAD": library,
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
    lab.write(lab.home / ".profile", "".join(f"export {name}='{value}'\n" for name, value in shifted.items()))
    program = (sys.executable, "-c", SHIFTED_SERVER, str(offset), PROGRAM[1])
    commander = make_commander(program=program).start().use_scripted_model()
    release = threading.Event()
    lab.model.scripts["slow"] = [[hold(release), text("At last.")]]
    agent = commander.launch(task="RUN:slow")
    agent.wait(lab.model.turns, "the request")
    launched_at = datetime.fromisoformat(agent.row()["launched_at"])

    def is_set_back(moment):
        return launched_at - datetime.fromisoformat(moment) > timedelta(minutes=50)

    offset.write_text("-3600")
    assert all(is_set_back(agent.send(words)["created_at"]) for words in ("Two.", "Three."))
    release.set()
    row = agent.settle()

    assert [turn["outcome"] for turn in commander.api.results(f"{agent.path}/turns")] == ["done"] * 3
    assert is_set_back(row["last_turn"]["ended_at"])  # by the CLI's own clock
