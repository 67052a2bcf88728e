"""The check between the merge and the push."""

import pytest

from core import nodes
from node.checks.data import CannotConfine
from tests.support.repositories import commit, git, init, write
from worktrees.models import Worktree

NOT_BOTH = "if test -e a.txt -a -e b.txt; then echo Not both; exit 1; fi"


def test_two_that_pass_alone_do_not_land_together(work, folder, bare, configure, admin):
    configure(check_command=f"{NOT_BOTH}; test -e ignored/built; mkdir -p ignored/x/y; chmod 500 ignored/x")
    configure(worktree_setup="mkdir ignored; touch ignored/built")
    first, second = work({"a.txt": ""}), work({"b.txt": ""})

    landed, blocked = first.land(), second.land()

    assert (blocked["cause"], blocked["output"].strip()) == ("check", "Not both")
    assert git(bare, "rev-parse", "main") == landed["result"]
    assert "> Not both" in admin.post(f"/api/landings/{blocked['id']}/send-back").data["text"]
    assert nodes.local().landing.scratch_jobs() == []
    assert git(folder, "worktree", "list", "--porcelain").count("\nHEAD ") == 3


@pytest.mark.parametrize(("theirs", "state"), [("b.txt", "blocked"), ("c.txt", "landed")])
def test_a_base_that_moves_during_the_check_is_checked_again(work, bare, teammate, configure, theirs, state):
    mine = work({"a.txt": ""})
    pushed = teammate({theirs: ""}, to="next")
    configure(check_command=f"git -C {bare} update-ref refs/heads/main {pushed}; {NOT_BOTH}")

    entry = mine.land()

    assert (entry["state"], entry["onto"]) == (state, pushed)
    assert git(bare, "rev-list", f"{pushed}..main").split() == entry["commits"]


def test_a_commit_that_is_taken_off_the_base_during_the_check_is_not_put_back(
    work, bare, teammate, configure
):
    mine, before = work({"a.txt": ""}), git(bare, "rev-parse", "main")
    teammate({"leak.txt": ""})
    configure(check_command=f"git -C {bare} update-ref refs/heads/main {before}")

    assert mine.land()["state"] == "landed"
    assert git(bare, "rev-parse", "main^") == before


def test_a_sandboxed_agents_work_is_checked_in_a_sandbox_and_never_set_up_outside(
    work, bare, configure, tmp_path
):
    try:
        nodes.local().checks.require_confinement()
    except CannotConfine as problem:
        pytest.skip(str(problem))
    mine = work({"agents.txt": ""})
    Worktree.objects.update(had_sandbox=True)
    configure(
        worktree_setup="test ! -e agents.txt; mkdir ignored; touch ignored/built",
        check_command=f"test -e agents.txt -a -e ignored/built; touch {tmp_path}/escaped || true",
    )

    entry = mine.land()

    assert entry["state"] == "landed", entry
    assert not (tmp_path / "escaped").exists()


def test_a_cancelled_entry_does_not_land(work, bare, admin):
    mine = work({"a.txt": ""})
    entry_id = mine.queue()

    assert admin.post(f"/api/landings/{entry_id}/cancel").data["state"] == "cancelled"

    assert mine.process(entry_id)["state"] == "cancelled"
    assert git(bare, "rev-list", "--count", "main") == "1"


def test_the_scratch_checkout_has_the_ignored_files_that_a_worktree_gets(work, folder, bare, configure):
    write(folder, {".worktreeinclude": "ignored/.env\n", "ignored/.env": "A=1"})
    configure(check_command="test -e ignored/.env")

    assert work({"a.txt": ""}).land()["state"] == "landed"


def test_the_check_sees_the_submodule_commit_that_the_work_points_to(work, folder, configure, tmp_path):
    library = init(tmp_path / "library", {"version": "1"})
    commit(library, {"version": "2"})
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    git(folder, "commit", "--message", "Add the library")
    configure(check_command="cat library/version")
    mine = work()
    git(mine.cwd / "library", "checkout", "HEAD^")
    mine.commit({})

    assert mine.land()["output"] == "1"


def test_files_named_like_git_s_own_words_are_committed_checked_and_landed(work, bare, admin, configure):
    configure(check_command="test -e HEAD")
    mine = work()
    for names in (["HEAD", "main"], ["-rf", ":(top)x"]):
        write(mine.cwd, dict.fromkeys(names, "text\n"))
        assert admin.post(f"/api/sessions/{mine.session.pk}/commit", {"message": "Odd"}).status_code == 200
        assert mine.land()["state"] == "landed"
