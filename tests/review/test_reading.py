"""Each person's viewed marks, and what has changed since they last looked."""

import dataclasses
import shutil

import pytest

from review import reading
from review.models import DiffLook
from tests.support.repositories import commit, git, write

LONG = "".join(f"line {number}\n" for number in range(30))


def viewed(work):
    return [path for path, file in work.diff().items() if file["viewed"]]


def look(work, **body):
    answer = work.post("diff/looks", **body)
    assert answer.status_code == 201, answer.data
    return answer.data["look"]["id"]


def since(work, look_id):
    answer = work.get(f"diff?since={look_id}")
    assert answer.status_code == 200, answer.data
    return {
        file["path"]: [
            line for line in file["patch"].partition("\n@@")[2].split("\n") if line[:1] in ("+", "-")
        ]
        for file in answer.data["results"]
    }


def test_a_mark_is_one_persons_and_lasts_until_that_change_is_another(begin, folder, client_as):
    commit(folder, {"long.txt": LONG})
    work = begin(worktree=True)
    write(work.cwd, {"long.txt": f"{LONG}mine\n", "a.png": b"\0a", "b.png": b"\0b", "new.py": "x\n"})
    for file in [*work.diff().values()] * 2:
        assert work.post("diff/viewed", fingerprint=file["fingerprint"]).status_code == 200
    assert viewed(dataclasses.replace(work, client=client_as("operator"))) == []

    commit(work.cwd, {})
    commit(folder, {"long.txt": f"theirs\n{LONG}"})
    git(work.cwd, "rebase", "main")
    assert viewed(work) == ["a.png", "b.png", "long.txt", "new.py"]

    write(work.cwd, {"a.png": b"\0c", "new.py": "y\n"})
    work.post("diff/viewed", fingerprint=work.diff()["b.png"]["fingerprint"], viewed=False)
    assert viewed(work) == ["long.txt"]
    for bad in ({}, {"fingerprint": "x"}, {"fingerprint": "0" * 32, "path": "a"}):
        assert work.post("diff/viewed", **bad).status_code == 400


@pytest.mark.parametrize("worktree", [False, True])
def test_since_a_look_shows_only_later_changes_whether_committed_or_not(begin, worktree):
    work = begin(worktree=worktree)
    write(work.cwd, {"app.py": "one\n", "draft": "a\n", "seen": "s\n", "dropped": "d\n"})
    first = look(work)
    assert since(work, first) == {}

    write(work.cwd, {"draft": "a\nb\n", "later": "l\n"})
    (work.cwd / "dropped").unlink()
    git(work.cwd, "restore", "app.py")
    expected = {"app.py": ["+two", "+three"], "draft": ["+b"], "dropped": ["-d"], "later": ["+l"]}
    assert since(work, first) == expected
    commit(work.cwd, {})
    assert since(work, first) == expected


def test_since_a_look_leaves_out_what_a_rebase_brought(begin, folder):
    commit(folder, {"long.txt": LONG})
    work = begin(worktree=True)
    commit(work.cwd, {"long.txt": f"{LONG}seen\n"})
    committed = look(work)
    write(work.cwd, {"draft": "a\n"})
    uncommitted = look(work)
    commit(folder, {"long.txt": f"theirs\n{LONG}", "theirs.py": "x\n"})
    git(work.cwd, "rebase", "main")
    assert since(work, uncommitted) == {}

    write(work.cwd, {"long.txt": f"theirs\n{LONG}seen\nnew\n"})
    assert since(work, uncommitted) == {"long.txt": ["+new"]}
    assert since(work, committed) == {"draft": ["+a"], "long.txt": ["+new"]}


def test_looks_are_each_persons_own_and_few_are_kept(begin, client_as, settings, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LOOKS", 2)
    work = begin(worktree=True)
    other = dataclasses.replace(work, client=client_as("operator"))
    write(work.cwd, {"draft": "a\n"})
    first, second = look(work), look(work)

    assert other.post("diff/looks", replaces=first).data["previous"] is None
    assert other.get(f"diff?since={first}").data["code"] == "LOOK_GONE"
    assert work.post("diff/looks", replaces=second).data["previous"]["id"] == first
    last = look(work)
    assert work.get(f"diff?since={first}").data["code"] == "LOOK_GONE"
    assert len(list((settings.HOME / "looks").iterdir())) == DiffLook.objects.count() == 3

    shutil.rmtree(settings.HOME / "looks")  # as after a restore
    assert work.get(f"diff?since={last}").data["code"] == "LOOK_GONE"
    assert work.post("diff/looks", at="now").status_code == 400
