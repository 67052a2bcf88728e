"""Sessions and worktrees keep working when a project or the home lies somewhere else."""

from pathlib import Path

from core.models import Project
from tests.support import repositories
from worktrees.models import Worktree


def test_after_a_rename_sessions_resume_and_worktrees_are_repositories(commander, lab):
    repositories.init(lab.project, {"app.py": "one\n"})
    plain, isolated = commander.launch(task="before"), commander.launch(task="before", worktree=True)
    for agent in (plain, isolated):
        agent.settle()
        agent.stop()
    worktree = Path(isolated.row()["cwd"])
    for folder in (lab.project, worktree):
        (folder / "app.py").write_text("two\n")
    project, renamed = commander.project(), lab.trusted_folder("renamed")

    lab.project.rename(renamed)
    commander.api.ok("PATCH", f"/projects/{project['id']}", {"path": str(renamed)})

    assert repositories.git(worktree, "status", "--porcelain").split() == ["M", "app.py"]
    for agent, folder in ((plain, renamed), (isolated, worktree)):
        assert [file["path"] for file in commander.api.results(f"{agent.path}/diff")] == ["app.py"]
        agent.launch(mode="full", task="after")
        assert agent.settle()["cwd"] == str(folder)
        assert lab.model.turns()[-1].prompts == ["before", "after"]


def test_a_project_that_was_given_its_new_path_earlier_is_mended_on_use(begin, project, folder, tmp_path):
    work = begin(worktree=True)
    (work.cwd / "app.py").write_text("changed\n")

    Project.objects.update(path=str(folder.rename(tmp_path / "renamed")))

    assert list(work.diff()) == ["app.py"]


def test_a_new_worktree_has_no_space_in_its_path_and_an_old_one_stays(begin, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    old = begin(worktree=True)
    (old.cwd / "app.py").write_text("old work\n")
    settings.HOME = settings.HOME.rename(tmp_path / "Application Support")

    new = begin(worktree=True)
    (new.cwd / "notes.txt").write_text("new work\n")

    assert " " not in str(new.cwd)
    assert (list(old.diff()), list(new.diff())) == (["app.py"], ["notes.txt"])
    assert Worktree.objects.last().path.parent == settings.HOME / "worktrees"
    assert begin(new.session).cwd == new.cwd
