"""Where a worktree starts: its base, its branch, or a pull request."""

import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.errors import Refusal
from core import nodes
from core.models import AuditEvent, Project, Setting
from node.git.data import Base
from sessions_app import services
from sessions_app.launch import working_folder
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.models import Session
from tests.support.repositories import add_remote, commit, git, init, write
from worktrees.models import Worktree


@pytest.fixture
def teammate(folder, tmp_path):
    git(tmp_path, "clone", add_remote(folder, tmp_path / "bare.git"), "teammate")
    return init(tmp_path / "teammate")


def push(clone, files, to="refs/heads/main"):
    commit(clone, files)
    git(clone, "push", "--force", "origin", f"HEAD:{to}")
    return head(clone)


def head(folder):
    return git(folder, "rev-parse", "HEAD")


def refusal_of(begin, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        begin(*arguments, **options)
    return caught.value


def test_the_default_is_the_remotes_tip_unless_the_local_branch_has_commits_of_its_own(
    begin, folder, teammate
):
    before, theirs = head(folder), push(teammate, {"theirs": "1"})
    fresh = begin(worktree=True)
    assert (head(fresh.cwd), fresh.notes, head(folder)) == (theirs, [], before)
    assert Worktree.objects.get().base == Base("main", "origin")
    assert fresh.client.get(fresh.path).data["worktree_id"] == Worktree.objects.get().pk

    commit(folder, {"mine": "1"})
    own = begin(worktree=True)
    assert head(own.cwd) == head(folder)
    assert "without the newer ones of origin/main" in own.notes[0]
    assert head(begin(base="origin/main").cwd) == theirs


def test_offline_it_starts_from_what_is_there_and_says_so(begin, folder, teammate, tmp_path):
    (tmp_path / "bare.git").rename(tmp_path / "away")
    work = begin(worktree=True)
    assert head(work.cwd) == head(folder)
    assert work.notes[0].startswith("Fetching from origin failed: ")
    assert "Fetching from origin failed" in str(refusal_of(begin, base="unknown"))


def test_those_who_wait_for_a_remote_that_hangs_do_not_each_try_it(folder, teammate, tmp_path):
    git(folder, "config", "remote.origin.uploadpack", f"echo >> {tmp_path}/tries; sleep 600 #")
    with ThreadPoolExecutor(3) as pool:
        tips = list(pool.map(lambda _: nodes.local().git.fresh_tip(str(folder), Base("main"), 1), range(3)))
    assert {tip.problem for tip in tips} == {"Fetching from origin took more than 1 s."}
    assert {tip.commit for tip in tips} == {head(folder)}
    assert len((tmp_path / "tries").read_text()) < 3


def test_a_base_is_a_branch_of_the_remote_a_tag_or_a_commit(begin, folder, teammate):
    first = head(folder)
    git(folder, "tag", "v1")
    commit(folder, {"later": "1"})
    release = push(teammate, {"release": "1"}, "refs/heads/release/2")

    work = begin(base="release/2", branch="fix/login")
    assert (head(work.cwd), git(work.cwd, "branch", "--show-current")) == (release, "fix/login")
    assert (Worktree.objects.get().base_branch, work.diff()) == ("release/2", {})
    assert begin(work.session, base="release/2", branch="fix/login").cwd == work.cwd

    tagged = begin(work.session, base="v1")
    assert head(tagged.cwd) == first
    assert begin(work.session, base=first[:10]).cwd == tagged.cwd


def test_a_bad_start_is_refused_and_leaves_nothing(admin, project, folder, tmp_path):
    launch = f"/api/sessions/{services.create(actor='test', project=project).pk}/launch"
    git(folder, "branch", "taken")
    for body, code in [
        ({"base": f"--output={tmp_path}/written"}, "NO_BASE"),
        ({"base": git(folder, "commit-tree", "-m", "On no branch", "HEAD^{tree}")}, "NO_BASE"),
        ({"branch": "--force"}, "BAD_BRANCH"),
        ({"branch": "a b"}, "BAD_BRANCH"),
        ({"branch": "main"}, "BAD_BRANCH"),
        ({"branch": "main", "base": "taken"}, "BRANCH_IN_USE"),
        ({"branch": "taken/below"}, "GIT_FAILED"),
        ({"branch": "x", "worktree": False}, "INVALID"),
        ({"branch": "x", "pull_request": 1}, "INVALID"),
        ({"pull_request": 1}, "NO_REMOTE"),
    ]:
        assert admin.post(launch, body).data["code"] == code, body
    assert not Worktree.objects.exists()
    assert git(folder, "branch", "--format=%(refname:short)").split() == ["main", "taken"]


def test_an_existing_branch_is_brought_forward_and_outlives_its_worktree(begin, folder, teammate, admin):
    start = head(folder)
    git(folder, "branch", "feature")
    theirs = push(teammate, {"feature.py": "1"}, "refs/heads/feature")

    work = begin(branch="feature")
    assert (head(work.cwd), list(work.diff())) == (theirs, ["feature.py"])
    assert Worktree.objects.get().base_commit == start
    listed = admin.get(f"/api/projects/{work.session.project_id}/branches").data
    assert (listed["current"], {row["name"] for row in listed["branches"]}) == ("main", {"main", "feature"})

    Session.objects.update(status="running")
    assert refusal_of(begin, branch="feature").details == {"session_id": work.session.pk}
    Session.objects.update(status="stopped")
    assert begin(branch="feature").cwd == work.cwd

    assert admin.delete(f"{work.path}/worktree").status_code == 204
    assert git(folder, "rev-parse", "feature") == theirs


def test_a_new_tag_and_a_branch_in_a_deleted_ones_place_are_fetched(begin, teammate):
    tagged = push(teammate, {"released": "1"}, "refs/tags/v2")
    assert head(begin(base="v2").cwd) == tagged

    push(teammate, {"old": "1"}, "refs/heads/fix")
    begin(base="fix")
    git(teammate, "push", "origin", ":fix")
    theirs = push(teammate, {"new": "1"}, "refs/heads/fix/login")
    work = begin(branch="fix/login")
    assert (head(work.cwd), work.notes) == (theirs, [])


def test_a_second_try_with_another_start_does_not_get_the_first_ones_worktree(project, folder):
    git(folder, "branch", "other")
    same_id = uuid.uuid4()

    def tried(**options):
        Session.objects.all().delete()  # as the launcher does after a refusal
        session = services.create(actor="test", project=project, claude_session_id=str(same_id))
        return working_folder.prepare("test", resolve(session, LaunchOptions(**options))).worktree

    first = tried(base="other")
    assert tried(base="other") == first
    assert tried(worktree=True).base_branch == "main"


def test_a_pull_request_of_the_repository_is_checked_out_on_its_branch(begin, teammate):
    theirs = push(teammate, {"feature.py": "1"}, "refs/heads/feature")
    git(teammate, "push", "origin", "HEAD:refs/pull/3/head")

    work = begin(pull_request=3)
    assert (head(work.cwd), list(work.diff())) == (theirs, ["feature.py"])
    assert git(work.cwd, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/feature"

    second = begin(pull_request=3)
    assert git(second.cwd, "branch", "--show-current").startswith("commander/pr-3-")
    assert "has a branch of its own" in second.notes[0]
    assert refusal_of(begin, pull_request=4).code == "NO_PULL_REQUEST"


def test_a_forks_commit_is_confirmed_first_and_gets_no_ignored_file(begin, project, folder, teammate, admin):
    write(folder, {"ignored/key": "secret", ".worktreeinclude": "ignored/\n"})
    project.worktree_setup = 'touch ran; cp -r "$PROJECT_DIR/ignored" .'
    project.save()
    read = push(teammate, {"harmless": "1"}, "refs/pull/7/head")
    shown = admin.get(f"/api/projects/{project.pk}/pull-requests/7").data
    assert (shown["commit"], shown["is_from_fork"]) == (read, True)
    assert refusal_of(begin, pull_request=7).details["confirm"] == read
    assert refusal_of(begin, pull_request=7, confirm=read[:12]).code == "FORK_UNCONFIRMED"

    later = push(teammate, {"slipped-in": "1"}, "refs/pull/7/head")
    assert refusal_of(begin, pull_request=7, confirm=read).details["confirm"] == later
    assert (Worktree.objects.exists(), git(folder, "for-each-ref", "refs/commander")) == (False, "")

    work = begin(pull_request=7, confirm=later)
    assert (head(work.cwd), (work.cwd / "ran").exists()) == (later, True)
    assert not (work.cwd / "ignored").exists()
    assert "no copy of the project's ignored files" in work.notes[0]
    assert AuditEvent.objects.get(action="worktree.create").details["commit"] == later
    assert not (begin(base=Worktree.objects.get().branch).cwd / "ignored").exists()
    assert not (begin(base=read).cwd / "ignored").exists()
    assert (begin(worktree=True).cwd / "ignored/key").exists()

    (work.cwd / "ran").unlink()
    push(teammate, {"after": "1"}, "refs/pull/7/head")
    assert admin.delete(f"{work.path}/worktree").status_code == 204
    assert head(begin(work.session).cwd) == later
    assert not (work.cwd / "ignored").exists()


def test_the_top_of_a_bare_layout_gives_a_worktree(begin, project, teammate, tmp_path, admin):
    top = tmp_path / "layout"
    git(tmp_path, "clone", "--bare", "bare.git", top / ".bare")
    write(top, {".git": "gitdir: ./.bare\n"})
    git(top, "worktree", "add", "main")
    write(top / "main", {"ignored/key": "1", ".worktreeinclude": "key\n"})
    Project.objects.update(path=top)
    project.refresh_from_db()
    theirs = push(teammate, {"theirs": "1"})

    work = begin(worktree=True)
    write(work.cwd, {"new.py": "1"})
    assert admin.get(f"/api/projects/{project.pk}").data["is_git"]
    assert (head(work.cwd), list(work.diff())) == (theirs, ["new.py"])
    assert (work.cwd / "ignored/key").exists()
    (work.cwd / "new.py").unlink()
    assert admin.delete(f"{work.path}/worktree").status_code == 204
    assert git(top, "branch", "--format=%(refname:short)") == "main"


def test_each_worktree_has_ports_that_nothing_else_uses(begin, project, admin):
    project.worktree_setup = "mkdir ignored; echo $COMMANDER_PORT > ignored/port"
    project.save()
    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken = busy.getsockname()[1]
        Setting.objects.update_or_create(key="worktree_first_port", defaults={"value": taken - 3})
        works = [begin(worktree=True), begin(worktree=True)]
    first, second = (int((work.cwd / "ignored/port").read_text()) for work in works)
    assert taken < first <= second - 10

    assert admin.delete(f"{works[0].path}/worktree").status_code == 204
    Setting.objects.filter(key="worktree_first_port").update(value=first)
    begin(worktree=True)
    begin(works[0].session)
    assert len({worktree.port for worktree in Worktree.objects.exclude(port=None)}) == 3
