"""Throwaway checkouts, on real git."""

import os
from pathlib import Path

import pytest

from claude_code.config_folder.config import ConfigDir
from common.errors import Refusal
from node.checkouts.data import HiddenFile, Throwaway
from node.checkouts.operations import Checkouts
from tests.support import repositories
from tests.support.repositories import git


@pytest.fixture
def checkouts(tmp_path):
    return Checkouts(tmp_path / "home")


def make(checkouts, project, name="main"):
    own = Throwaway("job", 0, checkouts.pin(str(project), name))
    checkouts.begin(own, checkouts.describe(str(project), own.commit))
    return own, Path(checkouts.check_out(own, str(project)))


def test_nothing_in_a_checkout_or_its_submodule_leads_to_a_later_commit(checkouts, tmp_path):
    library = repositories.init(tmp_path / "library", {"lib.txt": "old"})
    project = repositories.init(tmp_path / "shop", {"a.txt": "old"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    repositories.commit(project, {})
    git(
        project / "library",
        "-c",
        "user.name=T",
        "-c",
        "user.email=t@t",
        "commit",
        "--allow-empty",
        "-m",
        "Later",
    )
    repositories.commit(project, {"a.txt": "later"})
    git(project, "tag", "v2")
    git(project, "gc", "--quiet")

    own, top = make(checkouts, project, "main~1")

    assert [(top / name).read_text() for name in ("a.txt", "library/lib.txt")] == ["old", "old"]
    for folder in (top, top / "library"):
        stored = git(folder, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
        assert set(stored) == set(git(folder, "rev-list", "--objects", "--no-object-names", "HEAD").split())
        assert (git(folder, "remote"), git(folder, "for-each-ref", "--format=%(refname)")) == (
            "",
            "refs/heads/main",
        )
        notes = [file.read_bytes() for file in (folder / ".git").rglob("*") if file.is_file()]
        assert not any(os.fsencode(project) in content for content in notes)
    assert checkouts.patch(own) == ""
    checkouts.remove(own)
    assert not top.parent.exists()


def test_hidden_files_replace_what_is_there_and_never_leave_the_checkout(checkouts, tmp_path):
    own, top = make(checkouts, repositories.init(tmp_path / "shop", {"a.txt": "old"}))
    outside = tmp_path / "outside"
    repositories.write(tmp_path, {"outside/kept": "kept"})
    repositories.write(top, {"folder/inner": "x", "file": "x"})
    (top / "linked").symlink_to(outside)
    (top / "soft").symlink_to(outside / "kept")
    (top / "hard").hardlink_to(outside / "kept")
    paths = ["a.txt", "linked/kept", "soft", "hard", "folder", "file/inner", "new/deep/test"]

    checkouts.put_files(own, [HiddenFile(path, b"hidden") for path in paths])

    assert {(top / path).read_text() for path in paths} == {"hidden"}
    assert [file.read_text() for file in outside.iterdir()] == ["kept"]
    for path in ("../x", "/x", "a/../../x", ".GIT/config"):
        with pytest.raises(Refusal):
            checkouts.put_files(own, [HiddenFile(path, b"")])


def test_weakened_tests_and_scripts_are_put_back_and_the_work_stays(checkouts, tmp_path):
    names = ("Makefile", "cart.py", "tests/test_cart.py", "tests/test_gone.py", "tests/test_spared.py")
    own, top = make(checkouts, repositories.init(tmp_path / "shop", dict.fromkeys(names, "old")))
    repositories.write(top, dict.fromkeys((*names, "GNUmakefile", "tests/test_new.py"), "the agent's"))
    (top / "tests/test_gone.py").unlink()

    undone = checkouts.put_tests_back(own, "", "make test", ["tests/test_spared.py"])

    assert undone == ["GNUmakefile", "Makefile", "tests/test_cart.py", "tests/test_gone.py"]
    changed = {line.split()[-1] for line in checkouts.patch(own).splitlines() if line.startswith("diff")}
    assert changed == {"b/cart.py", "b/tests/test_new.py", "b/tests/test_spared.py"}


def test_a_program_that_the_check_runs_is_the_work_and_stays(checkouts, tmp_path):
    names = ("checkout.py", "scripts/check.sh")
    own, top = make(checkouts, repositories.init(tmp_path / "shop", dict.fromkeys(names, "old")))
    repositories.write(top, dict.fromkeys((*names, "hello.sh"), "the agent's"))

    checkouts.put_tests_back(
        own, "", "sh hello.sh | grep Hello && python checkout.py && scripts/check.sh", []
    )

    changed = {line.split()[-1] for line in checkouts.patch(own).splitlines() if line.startswith("diff")}
    assert changed == {"b/checkout.py", "b/hello.sh"}


def test_the_diff_has_all_the_work_and_runs_none_of_the_agents_settings(checkouts, tmp_path):
    own, top = make(checkouts, repositories.init(tmp_path / "shop", {"a.txt": "old\n", "gone.txt": "gone\n"}))
    git(top, "rm", "gone.txt")
    git(top, "-c", "user.name=T", "-c", "user.email=t@t", "commit", "-m", "Committed")
    git(top, "config", "filter.own.clean", f"touch {tmp_path}/ran")
    repositories.write(top, {"a.txt": "new\n", ".gitattributes": "* filter=own\n"})

    assert {"-gone", "-old", "+new", "+* filter=own"} <= set(checkouts.patch(own).splitlines())
    assert not (tmp_path / "ran").exists()


def test_settings_that_the_account_has_not_trusted_are_not_trusted_for_it(checkouts, tmp_path):
    project = repositories.init(tmp_path / "shop", {".claude/settings.json": "{}"})
    own, _ = make(checkouts, project)
    with pytest.raises(Refusal, match="does not trust"):
        checkouts.trust(own, ConfigDir(tmp_path / "config", True), "", str(project))
