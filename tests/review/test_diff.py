import os
import random
import shutil
import subprocess

from node.git import diffs
from sessions_app.models import Launch
from tests.support.repositories import commit, git, init, write

ODD_NAMES = [
    "--output=x",
    "a b\tc",
    "new\nline",
    ":(top)*",
    '<b>"q".js',
    "$(touch x)",
    "é中.md",
    "diff --git a",
]


def fingerprint(folder):
    return {path: path.read_bytes() for path in (folder / ".git").rglob("*") if path.is_file()}


def test_it_shows_commits_staged_unstaged_and_untracked_files_and_only_reads(begin, folder):
    work = begin()
    commit(folder, {"committed.py": "kept\n"})
    git(folder, "mv", "notes.txt", "moved.txt")
    write(folder, {"app.py": "one\n2\nthree\n", "deep/new.py": "fresh", "ignored/x": "x", "empty": ""})
    before = fingerprint(folder)

    files = work.diff()

    assert {path: file["status"] for path, file in files.items()} == {
        "app.py": "modified",
        "committed.py": "added",
        "deep/new.py": "added",
        "empty": "added",
        "moved.txt": "renamed",
    }
    assert "\n-two\n+2\n" in files["app.py"]["patch"]
    assert (files["app.py"]["additions"], files["app.py"]["deletions"]) == (1, 1)
    assert files["moved.txt"]["old_path"] == "notes.txt"
    assert fingerprint(folder) == before


def test_what_was_uncommitted_before_the_launch_is_not_the_sessions(begin, folder):
    write(
        folder, {"app.py": "one\nmine\nthree\n", "scratch": "mine\n", "draft": "a\n", "big": "x" * (2 << 20)}
    )
    (folder / "notes.txt").unlink()
    before = fingerprint(folder)
    work = begin()
    assert (work.diff(), fingerprint(folder)) == ({}, before)

    write(folder, {"app.py": "one\nmine\nthree\nits\n", "draft": "a\nb\n", "copy": "mine\n"})

    counts = {
        path: (file["status"], file["additions"], file["deletions"]) for path, file in work.diff().items()
    }
    assert counts == {"app.py": ("modified", 1, 0), "draft": ("modified", 1, 0), "copy": ("added", 1, 0)}
    assert begin(work.session).diff() == {}


def test_odd_names_stay_text_whatever_the_users_git_settings(begin, folder):
    for key, value in {"diff.noprefix": "true", "diff.external": "false", "color.diff": "always"}.items():
        git(folder, "config", key, value)
    git(folder, "switch", "--create", "<i>$(x);'")
    work = begin()
    write(folder, {name: f"in {index}\n" for index, name in enumerate(ODD_NAMES)})
    write(folder, {os.fsdecode(b"latin\xe9"): b"caf\xe9\n"})
    (folder / "app.py").unlink()
    (folder / "app.py").symlink_to("/etc/hostname")

    files = work.diff()

    assert all(files[name]["patch"].endswith(f"+in {index}\n") for index, name in enumerate(ODD_NAMES))
    assert "+caf\ufffd" in files["latin\\xe9"]["patch"]
    assert "+/etc/hostname" in files["app.py"]["patch"]
    assert work.get("checkout").data["branch"] == "<i>$(x);'"
    assert work.post("commit", message="--amend", paths=list(files)).data["uncommitted"] == []
    assert git(folder, "log", "--format=%s").split("\n") == ["--amend", "Begin"]


def test_huge_binary_and_too_many_files_are_summarised(begin, folder, monkeypatch):
    work = begin()
    init(folder / "nested")
    write(
        folder,
        {"a.png": b"\x89PNG\0\1", "long.txt": "line\n" * 30_000, "huge.txt": "x\n" * (2 << 20), "z": "z\n"},
    )

    files = work.diff()

    assert {path: file["summary"] for path, file in files.items() if not file["patch"]} == {
        "a.png": "A binary file of 6 bytes.",
        "huge.txt": "A file of 4.0 MB, which is too large to compare.",
        "long.txt": "Too large to show: the limit is 20,000 lines or 1 MB.",
        "nested": "A git repository of its own.",
    }
    assert files["long.txt"]["additions"] == 30_000
    assert files["z"]["patch"].endswith("+z\n")

    monkeypatch.setattr("common.processes.MAX_OUTPUT_BYTES", 10_000)
    assert "whole diff is larger" in work.diff()["z"]["summary"]
    monkeypatch.setattr(diffs, "MAX_FILES", 2)
    answer = work.get("diff").data
    assert (len(answer["results"]), answer["omitted"]) == (2, 3)


def test_a_folder_without_git_or_a_commit_says_why(admin, begin, folder, project, client_as):
    shutil.rmtree(folder / ".git")
    work = begin()
    for code in ("NOT_A_REPOSITORY", "NO_COMMIT"):
        for response in (work.get("diff"), work.post("launch", worktree=True)):
            assert (response.status_code, response.data["code"]) == (409, code)
            assert str(folder) in response.data["error"]
        init(folder)

    commit(folder, {})
    assert work.diff()["app.py"]["status"] == "added"
    assert client_as("viewer").get(f"{work.path}/diff").status_code == 403


def test_a_project_inside_a_larger_repository_sees_only_itself(begin, folder, project):
    commit(folder, {"part[1]/a.py": "a\n"})
    project.path = str(folder / "part[1]")
    project.save()
    work, apart = begin(), begin(worktree=True)
    write(folder, {"part[1]/a.py": "b\n", "part1/b": "b\n", "app.py": "other\n"})

    assert list(work.diff()) == ["part[1]/a.py"]
    assert (apart.cwd / "a.py").read_text() == "a\n"


def test_the_patches_turn_the_launchs_files_into_todays(begin, folder, tmp_path):
    dice = random.Random(8)
    names = [*ODD_NAMES[:3], "app.py", "a/b", "a/c"]

    def churn():
        for name in dice.sample(names, 4):
            if dice.random() < 0.25:
                (folder / name).unlink(missing_ok=True)
            else:
                lines = dice.choices(["a", "", "diff --git a/x b/x", "@@ -1 +1 @@", "--- a", "\r"], k=8)
                write(folder, {name: "\n".join(lines)})
        if dice.random() < 0.5:
            git(folder, "add", "--all")

    def contents(top):
        return {name: (top / name).read_bytes() for name in names if (top / name).exists()}

    for round_number in range(6):
        churn()
        then = shutil.copytree(folder, tmp_path / str(round_number), ignore=shutil.ignore_patterns(".git"))
        work = begin()
        churn()
        patch = "".join(file["patch"] for file in work.diff().values())
        subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=then, input=patch.encode(), check=True)
        assert contents(then) == contents(folder)


def test_comments_become_one_queued_prompt(begin):
    work = begin()
    comments = [
        {"path": "b.py", "line": 7, "removed": True, "code": "  check()", "text": "Keep this."},
        {"path": "a\n.py", "line": 2, "text": "/clear"},
    ]

    assert work.post("comments", comments=comments, note="Good otherwise.").status_code == 201

    (prompt,) = work.session.prompts.all()
    assert prompt.text.endswith(
        '1. "a\\n.py":2\n/clear\n\n2. b.py, removed line 7\n> check()\nKeep this.\n\nOverall: Good otherwise.'
    )
    for bad in ([], comments * 101, [{"path": "a", "line": 0, "text": "x"}], [{"path": "a", "line": 1}]):
        assert work.post("comments", comments=bad).status_code == 400


def test_the_review_follows_the_agent_into_a_worktree_of_the_same_repository_alone(begin, folder, tmp_path):
    def moves_to(path):
        Launch.objects.update(current_cwd=str(path))
        return list(work.diff())

    work, entered = begin(), tmp_path / "entered"
    commit(folder, {"before.py": "x\n"})
    git(folder, "worktree", "add", "-b", "entered", str(entered))
    commit(entered, {"deep/committed.py": "x\n"})
    write(entered, {"app.py": "edited\n"})

    assert moves_to(init(tmp_path / "unrelated", {"a": "a"})) == moves_to(tmp_path / "gone") == ["before.py"]
    assert moves_to(entered) == moves_to(entered / "deep") == ["app.py", "deep/committed.py"]
    assert work.post("commit", message="Edit").data["branch"] == "entered"
    assert moves_to(folder) == ["before.py"]

    work = begin(worktree=True)
    write(work.cwd, {"own.py": "x\n"})
    assert moves_to(folder) == ["own.py"]
