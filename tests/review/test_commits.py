"""A commit holds what was shown, and a refused one changes nothing."""

import random
import shutil

import pytest

from tests.support.repositories import add_remote, commit, git, init, write


def offered(work):
    return {file["path"]: file for file in work.get("checkout").data["uncommitted"]}


def commit_as_shown(work, files, **options):
    seen = {path: file.get("fingerprint", "none") for path, file in files.items()}
    return work.post("commit", **{"message": "As shown", "paths": list(files), "seen": seen, **options})


def last_commit(folder):
    return git(folder, "show", "--format=", "--name-status", "--no-renames").split("\n")


def add_hook(folder, script):
    write(folder, {".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (folder / ".git/hooks/pre-commit").chmod(0o755)


def test_a_file_shown_as_deleted_is_deleted_and_its_new_secret_stays_here(begin, folder, tmp_path):
    commit(folder, {".env": "KEY=old\n"})
    bare = add_remote(folder, tmp_path / "bare.git")
    work = begin()
    git(folder, "rm", "--cached", ".env")
    write(folder, {".gitignore": ".env\n", ".env": "KEY=brand-new\n"})
    assert work.diff()[".env"]["status"] == "deleted"

    assert work.post("commit", message="Stop tracking .env").status_code == 200
    assert work.post("push").status_code == 200

    assert "brand-new" not in git(bare, "log", "--patch", "main")
    assert last_commit(folder) == ["D\t.env", "M\t.gitignore"]
    assert ((folder / ".env").read_text(), git(folder, "status", "--short")) == ("KEY=brand-new\n", "")


def test_a_commit_or_push_of_what_has_changed_since_it_was_shown_is_refused(begin, folder, tmp_path):
    bare = add_remote(folder, tmp_path / "bare.git")
    work = begin()
    write(folder, {"app.py": "shown\n", "new.py": "shown\n"})
    shown = offered(work)
    write(folder, {"app.py": "later\n", "unrelated": "x"})

    refusal = commit_as_shown(work, shown)
    assert (refusal.status_code, refusal.data.get("paths")) == (409, ["app.py"])

    head = commit_as_shown(work, {"new.py": shown["new.py"]}, message="# One\n\n# Two").data["head"]
    assert (
        git(folder, "log", "-1", "--format=%B") == f"# One\n\n# Two\n\nCommander-Session: {work.session.pk}"
    )
    commit(folder, {}, "Never shown")
    assert work.post("push", head=head).data["code"] == "CHANGED"
    assert git(bare, "log", "--format=%s", "main") == "Begin"


def test_files_and_folders_replace_each_other(begin, folder):
    commit(folder, {"docs/a.md": "a\n"})
    work = begin()
    (folder / "notes.txt").unlink()
    shutil.rmtree(folder / "docs")
    write(folder, {"notes.txt/today": "x\n", "docs": "y\n"})

    assert work.post("commit", message="Half", paths=["notes.txt/today"]).data["code"] == "INCOMPLETE"
    assert work.post("commit", message="Swap").status_code == 200
    assert last_commit(folder) == ["A\tdocs", "D\tdocs/a.md", "D\tnotes.txt", "A\tnotes.txt/today"]
    assert git(folder, "status", "--short") == ""


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_nested_repository_has_a_warning_and_is_committed_only_by_name(begin, folder, is_staged):
    work = begin()
    init(folder / "vendored", {"a": "a"})
    write(folder, {"new.py": "x\n"})
    if is_staged:
        git(folder, "add", "--all")

    answer = work.post("commit", message="Add").data
    assert last_commit(folder) == ["A\tnew.py"]
    assert "only a pointer" in answer["warnings"][0]
    assert offered(work)["vendored"]["warning"] == answer["warnings"][0]

    assert commit_as_shown(work, offered(work)).data["warnings"] == answer["warnings"]
    assert last_commit(folder) == ["A\tvendored"]


def test_a_change_that_was_staged_and_then_undone_is_not_offered(begin, folder):
    work = begin()
    write(folder, {"gone.py": "x\n", "notes.txt": "staged\n", "new.py": "x\n"})
    git(folder, "add", "gone.py", "notes.txt")
    git(folder, "rm", "--cached", "app.py")
    (folder / "gone.py").unlink()
    write(folder, {"notes.txt": "notes\n"})

    assert list(offered(work)) == ["new.py"]
    assert work.post("commit", message="Add").status_code == 200
    assert last_commit(folder) == ["A\tnew.py"]


def test_a_failing_hook_leaves_the_index_as_it_was(begin, folder):
    work = begin()
    write(folder, {"app.py": "staged\n"})
    git(folder, "add", "app.py")
    write(folder, {"app.py": "and edited\n", "new.py": "x\n"})
    add_hook(folder, "git add --all; exit 1")
    before = (folder / ".git/index").read_bytes()

    assert work.post("commit", message="Add").data["code"] == "GIT_FAILED"
    assert (folder / ".git/index").read_bytes() == before


def test_a_hook_changes_a_commit_that_was_shown_only_with_consent(begin, folder):
    work = begin()
    write(folder, {"new.py": "x\n", "private.txt": "x\n"})
    add_hook(folder, "git add --all")
    shown = {"new.py": offered(work)["new.py"]}

    refusal = commit_as_shown(work, shown).data
    assert (refusal.get("code"), refusal.get("paths")) == ("CHANGED_BY_HOOKS", ["private.txt"])
    assert git(folder, "log", "--format=%s") == "Begin"

    assert commit_as_shown(work, shown, hooks_may_change=True).status_code == 200
    assert last_commit(folder) == ["A\tnew.py", "A\tprivate.txt"]
    assert git(folder, "status", "--short") == ""


def test_a_commit_that_the_agent_makes_meanwhile_is_not_undone(begin, folder):
    work = begin()
    write(folder, {"new.py": "x\n", "app.py": "the agent's\n"})
    add_hook(folder, "env -u GIT_INDEX_FILE git commit --no-verify --message Meanwhile app.py")

    assert work.post("commit", message="Add", paths=["new.py"]).data["code"] == "CHANGED"
    assert (last_commit(folder), list(offered(work))) == (["M\tapp.py"], ["new.py"])


def test_changes_from_before_the_launch_are_marked_and_can_be_read(begin, folder):
    write(folder, {"app.py": "mine\ntwo\nthree\n"})
    work = begin()
    write(folder, {"app.py": "mine\ntwo\nthree\nits\n", "new.py": "x\n"})

    assert [file["has_earlier_changes"] for file in offered(work).values()] == [True, False]
    assert "+mine" not in work.diff()["app.py"]["patch"]
    assert "+mine" in work.get("diff?uncommitted=true").data["results"][0]["patch"]


def test_whatever_was_done_to_the_index_the_commit_equals_the_diff(begin, folder):
    dice = random.Random(13)
    names = ["app.py", "notes.txt", "a b", "deep/x", ":(top)*"]

    for round_number in range(6):
        git(folder, "reset", "--hard")
        git(folder, "clean", "-dxf")
        work = begin()
        for step in range(8):
            name = dice.choice(names)
            match dice.choice(["write", "write", "stage", "forget", "ignore", "delete"]):
                case "write":
                    write(folder, {name: f"{name} {round_number} {step}\n"})
                case "stage":
                    git(folder, "update-index", "--add", "--remove", "--", name)
                case "forget":
                    git(folder, "update-index", "--force-remove", "--", name)
                case "ignore":
                    git(folder, "update-index", "--force-remove", "--", name)
                    write(folder, {".gitignore": f"{name}\n", name: f"private {round_number} {step}\n"})
                case "delete":
                    (folder / name).unlink(missing_ok=True)
        write(folder, {"round": str(round_number)})
        shown = "".join(file["patch"] for file in work.diff().values()).strip()

        assert commit_as_shown(work, offered(work)).data["uncommitted"] == []
        assert git(folder, "show", "--format=", "--find-renames") == shown


def test_the_users_git_settings_change_neither_the_message_nor_the_files(begin, folder):
    commit(folder, {"elsewhere/kept": "x"})
    write(folder, {".git/template": "From the template"})
    settings = {"commit.verbose": "true", "commit.template": ".git/template", "core.editor": "false"}
    for key, value in {**settings, "core.splitIndex": "true", "core.autocrlf": "input"}.items():
        git(folder, "config", key, value)
    git(folder, "sparse-checkout", "set", "--cone", "here")
    work = begin()
    write(folder, {"app.py": "new\r\n", "here/new": "x"})

    assert commit_as_shown(work, offered(work)).data["uncommitted"] == []
    assert git(folder, "log", "-1", "--format=%B") == f"As shown\n\nCommander-Session: {work.session.pk}"
    assert git(folder, "status", "--short") == ""
    assert last_commit(folder) == ["M\tapp.py", "A\there/new"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_staged_file_whose_later_edits_are_hidden_is_committed_as_it_was_shown(begin, folder, mark):
    work = begin()
    write(folder, {"app.py": "shown\n"})
    git(folder, "add", "app.py")
    git(folder, "update-index", mark, "app.py")
    write(folder, {"app.py": "KEY=hidden\n", "__init__.py": ""})
    git(folder, "add", "--intent-to-add", "__init__.py")

    assert commit_as_shown(work, offered(work)).status_code == 200
    assert git(folder, "show", "HEAD:app.py") == "shown"
    assert (git(folder, "status", "--short"), (folder / "app.py").read_text()) == ("", "KEY=hidden\n")
