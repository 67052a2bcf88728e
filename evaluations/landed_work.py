"""Drafts a case from work that has landed."""

from typing import Any

from common.errors import Conflict
from core import nodes
from evaluations.cases import MAX_HIDDEN_FILES
from landing.models import Landing
from node.checkouts.data import TEST_FILE
from sessions_app.models import Session, Turn
from workflows.models import WorkflowRun
from worktrees.models import Worktree


def draft(worktree: Worktree) -> dict[str, Any]:
    """A case's fields. It starts where the work did, and hides the tests that came with it."""
    if not worktree.landed_commit:
        raise Conflict("This work has not landed, so it cannot be saved as a case yet.", code="NOT_LANDED")
    project = worktree.project
    landings = worktree.landings.filter(state=Landing.State.LANDED).exclude(onto="").exclude(result="")
    spans = list(landings.order_by("id").values_list("onto", "result"))
    if not landings.filter(commit=worktree.landed_commit).exists():  # it was merged by other means
        spans = [(worktree.base_commit, worktree.landed_commit)]
    base, end = spans[0][0], worktree.landed_within or spans[-1][1]
    checkouts = nodes.of(project.host_id).checkouts
    own = {path for old, new in spans for path in checkouts.changed_files(project.path, old, new)}
    changed = [path for path in checkouts.changed_files(project.path, base, end) if path in own or not own]
    # An agent could pass by editing these, and the real work had no need to.
    scripts = set(checkouts.check_scripts(project.path, end, project.check_command)) - set(changed)
    sessions = Session.objects.filter(baseline__worktree=worktree, baseline__is_shell_tab=False)
    run = WorkflowRun.objects.filter(worktree=worktree).first()
    first = Turn.objects.filter(session__in=sessions).exclude(prompt="").first()
    return {
        "persona": sessions.exclude(persona=None).order_by("id").values_list("persona", flat=True).first(),
        "project": project.pk,
        "base": base,
        "task": (run.task if run else "") or (first.prompt if first else ""),
        "check_command": project.check_command,
        "hidden_commit": end,
        "hidden_paths": [*sorted(scripts), *filter(TEST_FILE.search, changed)][:MAX_HIDDEN_FILES],
    }
