import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil

from common import processes
from common.processes import CutShort
from tests.support.waiting import wait_for

LEAVES_THE_GROUP = """
import pathlib, subprocess
child = subprocess.Popen(["sh", "-c", "trap '' TERM; echo $$ > pid; exec sleep 60"], start_new_session=True)
child.wait()
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_cancelling_from_another_thread_ends_even_a_grandchild_in_its_own_session(tmp_path):
    cancel, pid_file = threading.Event(), tmp_path / "pid"
    with ThreadPoolExecutor() as pool:
        command = [sys.executable, "-c", LEAVES_THE_GROUP]
        running = pool.submit(processes.run, command, cwd=tmp_path, timeout_s=60, cancel=cancel)
        pid = int(wait_for(lambda: pid_file.exists() and pid_file.read_text(), "the grandchild"))
        cancel.set()
    assert running.result().cut_short is CutShort.CANCELLED
    wait_for(lambda: is_gone(pid), "its end")


def test_a_program_that_never_reads_its_input_still_meets_its_time_limit():
    outcome = processes.run(["sleep", "60"], stdin=bytes(1 << 20), timeout_s=0.05)
    assert outcome.cut_short is CutShort.TIME


def test_input_larger_than_a_pipe_arrives_whole():
    content = bytes(range(256)) * 4096
    assert processes.run(["cat"], stdin=content, timeout_s=60) == processes.Outcome(0, content, b"")
