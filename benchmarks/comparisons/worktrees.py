"""The diff of one among 20 worktrees of a 100,000-file repository, and git's processes in the others."""

import os
import subprocess
import time
from pathlib import Path
from statistics import median

from tests.support.commander import Agent, Commander
from tests.support.repositories import commit, git, init, write

from ..figures import Figure, take_turns
from ..stage import serving

FILES = int(os.environ.get("COMMANDER_TEST_FILES", "100000"))
WORKTREES = int(os.environ.get("COMMANDER_TEST_WORKTREES", "20"))
IDLE_S = int(os.environ.get("COMMANDER_TEST_IDLE_S", "120"))
ROUNDS = 20
EDITED, UNTRACKED = 10, 3


def run() -> list[Figure]:
    with serving() as commander:
        assert commander.api
        commander.api.timeout = 600
        folder = _repository(commander.lab.trusted_folder("large"))
        sessions = [commander.launch(path=folder, worktree=True) for _ in range(WORKTREES)]
        for session in sessions:
            session.settle()
        used, base = Path(sessions[0].row()["cwd"]), git(folder, "rev-parse", "HEAD")
        os.sync()  # or writing the checkouts to disk would compete with both sides
        _work_in(used)
        return [_diff_time(sessions[0], used, base), _processes(commander, sessions[0], used)]


def _name(number: int) -> str:
    return f"package{number // 1000}/module{number // 20 % 50}/file{number}.py"


def _text(number: int) -> str:
    return "".join(f"value_{line} = {number}\n" for line in range(20))


def _repository(folder: Path) -> Path:
    stream = ["commit refs/heads/main\ncommitter Test <test@example.invalid> 0 +0000\ndata 5\nBegin\n"]
    for number in range(FILES):
        content = _text(number)
        stream.append(f"M 100644 inline {_name(number)}\ndata {len(content)}\n{content}\n")
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=init(folder), input="".join(stream).encode(), check=True
    )
    git(folder, "reset", "--hard")
    return folder


def _work_in(worktree: Path) -> None:
    """Committed edits, uncommitted ones, a deletion and untracked files."""
    numbers = range(1, FILES, FILES // EDITED)
    commit(worktree, {_name(number): _text(number) + "committed = True\n" for number in numbers})
    write(worktree, {_name(number + 1): _text(number + 1) + "edited = True\n" for number in numbers})
    write(worktree, {f"new/{number}.py": f"new = {number}\n" for number in range(UNTRACKED)})
    (worktree / _name(0)).unlink()


def _diff_time(session: Agent, worktree: Path, base: str) -> Figure:
    def ours() -> float:
        began = time.perf_counter()
        files = session.commander.api.results(f"{session.path}/diff")
        assert len(files) == 2 * EDITED + UNTRACKED + 1
        return time.perf_counter() - began

    def theirs() -> float:
        began = time.perf_counter()
        subprocess.run(["git", "diff", base], cwd=worktree, capture_output=True, check=True)
        return time.perf_counter() - began

    value, peer = (1000 * median(times) for times in take_turns(ours, theirs, rounds=ROUNDS))
    return Figure(what="a diff, p50", unit="ms", value=value, peer="git diff", peer_value=peer, at_most=2)


def _processes(commander: Commander, session: Agent, used: Path) -> Figure:
    """Git itself reports each of its runs, while a console's lists are read and one diff is looked at."""
    traces = commander.lab.folder("traces")
    commander.lab.write("home/.gitconfig", f"[trace2]\nnormalTarget = {traces}\n")
    deadline = time.monotonic() + IDLE_S
    while time.monotonic() < deadline:
        for path in ("/sessions", "/worktrees", "/wall", f"{session.path}/checkout", f"{session.path}/diff"):
            session.commander.api.ok("GET", path)
        time.sleep(5)
    runs = [trace.read_text() for trace in traces.iterdir()]
    in_used = sum(str(used) in run for run in runs)
    return Figure(
        what=f"git outside the one worktree in use, in {IDLE_S} s",
        unit="processes",
        value=len(runs) - in_used,
        peer="in it",
        peer_value=in_used,
        at_most=0,
    )
