"""`commander diff`, as a real process."""

import json
import subprocess
from pathlib import Path

from tests.support.repositories import commit, init, write


def test_the_diff_is_printed_for_git_apply_and_for_people(commander):
    folder = init(commander.lab.project, {"app.py": "one\n"})
    session = commander.launch(mode="shell", worktree=True)
    worktree = Path(session.row()["cwd"])
    commit(worktree, {"app.py": "one\r\n\x1b[2Jtwo\n"}, "Add \x1b[2Jtwo")
    write(worktree, {"logo.png": b"\0"})

    command = [*commander.program, "diff", str(session.id), "--since-last-look"]
    printed = subprocess.run(command, env=commander.env, capture_output=True, check=True)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=folder, input=printed.stdout, check=True)
    assert (folder / "app.py").read_bytes() == (worktree / "app.py").read_bytes()
    assert b"logo.png: A binary file" in printed.stderr

    write(worktree, {"later.py": "x\n"})
    counts = commander.run("diff", session.id, "--since-last-look", "--stat").stdout
    assert counts.split() == ["added", "+1", "-0", "later.py"]
    commit_id, _, rest = commander.run("diff", session.id, "--commits").stdout.partition(" ")
    assert rest == "Add [2Jtwo (Test)\n"
    answer = json.loads(commander.run("diff", session.id, "--commit", commit_id, "--json").stdout)
    assert [file["path"] for file in answer["results"]] == ["app.py"]
    assert commander.run("diff", session.id, "--commit", "HEAD").returncode == 2
