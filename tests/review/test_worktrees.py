import shutil
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from core import nodes
from core.models import Setting
from node.git.data import Cancelled, SetUp
from node.git.forges import pull_request_url
from sessions_app import services
from sessions_app.models import Session
from tests.support.repositories import add_remote, commit, git, init, write
from tests.support.waiting import wait_for
from worktrees.models import Worktree

DETACHED = f"{sys.executable} -c 'import os, signal; os.setsid(); print(flush=True); signal.pause()' > ready"


def remove(work, confirm=""):
    return work.client.delete(f"{work.path}/worktree?confirm={confirm}")


def test_a_preview_names_the_worktree_and_makes_nothing(admin, project, begin, settings):
    session = services.create(
        actor="test", project=project, title="--Fix <it>..lock", context_file="notes.txt"
    )
    preview = admin.post(f"/api/sessions/{session.pk}/launch", {"worktree": True, "dry_run": True}).data
    assert not Worktree.objects.exists()
    assert not (settings.HOME / "worktrees").exists()

    work = begin(session, worktree=True)

    assert work.cwd.parent == settings.HOME / "worktrees"
    assert f"cd '{work.cwd}' &&" in preview["command"]
    assert git(work.cwd, "branch", "--show-current").startswith("commander/fix-itlock-")
    assert begin(session).cwd == work.cwd
    assert begin(session, worktree=False).cwd == Path(project.path)


def test_a_failed_set_up_shows_its_output_and_the_next_launch_goes_on_in_that_worktree(admin, project, begin):
    def set_command(command):
        assert admin.patch(f"/api/projects/{project.pk}", {"worktree_setup": command}).status_code == 200

    session = services.create(actor="test", project=project)
    launch = f"/api/sessions/{session.pk}/launch"
    set_command("echo half > made\r\necho 'no such package' >&2\nfalse\necho unreached")
    refusal = admin.post(launch, {"worktree": True}).data
    assert (refusal["code"], refusal["output"]) == ("SETUP_FAILED", "no such package")
    assert Session.objects.get().status == "new"

    Setting.objects.update_or_create(key="worktree_setup_timeout_seconds", defaults={"value": 0})
    set_command("sleep 600")
    assert "took more than 0 s" in admin.post(launch, {"worktree": True}).data["error"]

    Setting.objects.filter(key="worktree_setup_timeout_seconds").delete()
    set_command('cat "$PROJECT_DIR/notes.txt" >> made')
    work = begin(session, worktree=True)
    begin(session)
    assert (work.cwd / "made").read_text() == "half\nnotes\n"
    assert Worktree.objects.count() == 1


def test_a_set_up_is_cancelled_with_its_children_and_runs_again_at_the_next_launch(project, begin):
    work = begin(worktree=True)
    place, git_node = Worktree.objects.get().place, nodes.local().git
    noted, job = work.cwd / "child", str(uuid.uuid4())

    def set_up(command):
        git_node.set_up_worktree(place, SetUp(command, subfolder="", timeout_s=600), job)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(set_up, f"({DETACHED} & echo $! > child); sleep 600")
        written = (noted, work.cwd / "ready")
        wait_for(lambda: all(file.exists() and file.read_text() for file in written), "the command's child")
        child = psutil.Process(int(noted.read_text()))
        git_node.cancel(job)
        assert isinstance(running.exception(), Cancelled)
    wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE, "the child's end")

    git_node.cancel(job)
    with pytest.raises(Cancelled):
        set_up("touch made")
    assert not (work.cwd / "made").exists()
    set_up("touch made")
    assert (work.cwd / "made").exists()


def test_removal_names_the_work_and_a_confirmation_covers_only_that(begin, folder, admin, project):
    work = begin(worktree=True)
    branch = git(work.cwd, "branch", "--show-current")
    commit(work.cwd, {"done.py": "x\n"}, "Add done")
    write(work.cwd, {"app.py": "changed\n"})

    refusal = remove(work, "true")
    assert (refusal.status_code, refusal.data["uncommitted"]) == (409, ["app.py"])
    assert "app.py" in refusal.data["error"]
    assert "Add done" in refusal.data["error"]
    assert admin.delete(f"/api/projects/{project.pk}").status_code == 409

    write(work.cwd, {"later": "x"})
    again = remove(work, refusal.data["confirm"])
    assert again.data["uncommitted"] == ["app.py", "later"]
    Session.objects.update(status="running")
    assert remove(work, again.data["confirm"]).data["code"] == "IN_USE"
    Session.objects.update(status="stopped")

    assert remove(work, again.data["confirm"]).status_code == 204
    assert not work.cwd.exists()
    assert git(folder, "log", "-1", "--format=%s", branch) == "Add done"
    assert work.get("diff").data["code"] == "NO_WORKTREE"
    assert list(begin(work.session).diff()) == ["done.py"]


def test_a_worktree_with_nothing_to_lose_leaves_no_trace_even_without_its_session(begin, folder, admin):
    clean, by_hand = begin(worktree=True), begin(worktree=True)
    (clean.cwd / "ignored/empty").mkdir(parents=True)
    admin.delete(clean.path)
    shutil.rmtree(by_hand.cwd)

    for worktree in admin.get("/api/worktrees").data["results"]:
        assert admin.delete(f"/api/worktrees/{worktree['id']}").status_code == 204

    assert list(clean.cwd.parent.iterdir()) == []
    assert (git(folder, "branch"), git(folder, "status", "--short")) == ("* main", "")
    assert not (folder / ".git/worktrees").exists()


def test_ignored_files_that_were_made_or_changed_there_are_named_first(begin, folder, project):
    commit(folder, {".gitignore": ".env*\n*.sqlite3\nbuild/\nnode_modules/\n"})
    project.worktree_setup = "mkdir node_modules; echo a | tee .env .env.test node_modules/left-pad"
    project.save()
    assert remove(begin(worktree=True)).status_code == 204

    work = begin(worktree=True)
    write(work.cwd, {".env": "KEY=new", "dev.sqlite3": "rows", "build/a.js": "a", "build/b/c.js": "c"})
    git(work.cwd, "update-index", "--assume-unchanged", "app.py")
    write(work.cwd, {"app.py": "edited out of sight\n"})

    refusal = remove(work).data
    assert (refusal["ignored"], refusal["uncommitted"]) == ([".env", "dev.sqlite3", "build/"], ["app.py"])
    assert refusal["error"].startswith("This worktree has the ignored files .env, dev.sqlite3, build/ and")

    write(work.cwd, {"build/b/c.js": "changed since"})
    again = remove(work, refusal["confirm"])
    assert again.status_code == 409
    assert remove(work, again.data["confirm"]).status_code == 204


def test_a_branch_keeps_the_commits_of_a_detached_head(begin, folder):
    work = begin(worktree=True)
    git(work.cwd, "switch", "--detach")
    commit(work.cwd, {"x": "x"}, "Adrift")

    refusal = remove(work).data
    assert remove(work, refusal["confirm"]).status_code == 204

    git(folder, "gc", "--prune=now")
    assert "Adrift" in git(folder, "log", "--all", "--format=%s")
    assert git(folder, "log", "-1", "--format=%s", refusal["rescue_branch"]) == "Adrift"
    assert list(begin(work.session).diff()) == ["x"]


def test_commits_on_no_branch_and_files_without_a_repository_are_named_too(begin, folder):
    work = begin(worktree=True)
    git(work.cwd, "switch", "--detach")
    commit(work.cwd, {"x": "x"}, "Adrift")
    assert "Adrift" in remove(work).data["unpushed"][0]

    shutil.rmtree(folder)
    refusal = remove(work).data
    assert "app.py" in refusal["uncommitted"]
    assert remove(work, refusal["confirm"]).status_code == 204


def test_a_submodules_commits_and_another_projects_session_hold_a_worktree(begin, folder, tmp_path):
    work, stranger = begin(worktree=True), begin()
    add_remote(folder, tmp_path / "bare.git")
    library = init(tmp_path / "library", {"a": "a"})
    git(work.cwd, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(init(work.cwd / "lib"), {"a": "b"}, "Mend the library")
    commit(work.cwd, {})
    work.post("push")

    (named,) = remove(work).data["uncommitted"]
    assert "Mend the library" in named

    git(work.cwd / "lib", "push", "origin", "HEAD:mended")
    Session.objects.filter(pk=stranger.session.pk).update(status="running")
    stranger.session.launches.update(cwd=work.cwd / "lib")
    assert remove(work).data["code"] == "IN_USE"
    Session.objects.update(status="stopped")
    assert remove(work).status_code == 204


def test_a_commit_during_a_merge_says_what_to_do(begin, folder):
    work = begin(worktree=True)
    commit(folder, {"theirs": "x"})
    git(work.cwd, "merge", "--no-ff", "--no-commit", "main")

    assert work.post("commit", message="Merge").data["code"] == "MERGING"


def test_a_commit_takes_the_sessions_files_and_a_refused_one_loses_nothing(begin, folder):
    write(folder, {"notes.txt": "mine\n"})
    git(folder, "add", "notes.txt")
    work = begin()
    write(folder, {"new.py": "x\n", ".git/hooks/pre-commit": "#!/bin/sh\necho lint says no; exit 1"})
    (folder / "app.py").unlink()
    (folder / ".git/hooks/pre-commit").chmod(0o755)

    refusal = work.post("commit", message="Add new")
    assert (refusal.status_code, refusal.data["output"]) == (409, "lint says no")
    assert work.post("commit", message="x", paths=["../elsewhere"]).data["code"] == "NOT_CHANGED"

    (folder / ".git/hooks/pre-commit").unlink()
    (left,) = work.post("commit", message="Add new").data["uncommitted"]
    assert (left["path"], left["is_earlier"]) == ("notes.txt", True)
    assert git(folder, "status", "--short") == "M  notes.txt"
    assert git(folder, "show", "--format=", "--name-status") == "D\tapp.py\nA\tnew.py"
    assert work.post("commit", message="Again").data["code"] == "NOTHING_TO_COMMIT"


def test_a_push_reaches_the_remote_or_shows_why_not(begin, folder, tmp_path):
    work = begin(worktree=True)
    commit(work.cwd, {"new.py": "x\n"})
    assert work.post("push").data["code"] == "NO_REMOTE"
    bare = add_remote(folder, tmp_path / "bare.git", known_as="git@github.com:team/app.git")
    write(bare, {"hooks/pre-receive": "#!/bin/sh\necho frozen today; exit 1"})
    (bare / "hooks/pre-receive").chmod(0o755)

    refusal = work.post("push")
    assert refusal.status_code == 409
    assert "frozen today" in refusal.data["output"]
    waiting = work.get("checkout").data
    assert (waiting["unpushed_count"], waiting["pull_request_url"]) == (1, None)

    (bare / "hooks/pre-receive").unlink()
    pushed = work.post("push").data
    assert (git(bare, "rev-parse", pushed["branch"]), pushed["unpushed_count"]) == (pushed["head"], 0)
    assert (
        pushed["pull_request_url"]
        == f"https://github.com/team/app/compare/main...{pushed['branch']}?quick_pull=1"
    )
    assert remove(work).status_code == 204


GITHUB = "https://github.com/team/app/compare/a%23b/c?quick_pull=1"
MERGE = "/-/merge_requests/new?merge_request%5Bsource_branch%5D=a%23b%2Fc"


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("https://user:secret@github.com/team/app.git/", GITHUB),
        ("ssh://git@ssh.github.com:443/team/app", GITHUB),
        ("git@github.com-work:team/app.git", GITHUB),
        ("git@gitlab.com:group/sub/app.git", f"https://gitlab.com/group/sub/app{MERGE}"),
        ("http://gitlab.example.org:8080/app", f"http://gitlab.example.org:8080/app{MERGE}"),
        ("/srv/github.com/app.git", None),
        ("https://example.org/github/app", None),
        ("https://[bad/app", None),
    ],
)
def test_the_pull_request_link(remote, link):
    assert pull_request_url(remote, "a#b/c") == link
