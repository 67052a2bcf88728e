"""What deleting a task does, and what other deletions do to tasks and runs."""

from django.db.models import Q

from automation.models import Task, Work
from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Rows, Unlisted
from personas.models import Persona

QUEUED = Q(state=Work.State.QUEUED)
UNFINISHED = Q(state__in=[Work.State.QUEUED, Work.State.RUNNING])


def _text(task: Task) -> str:
    return task.text


def _only_for(personas: Rows) -> Q:
    """Matches the tasks that no other persona would take."""
    others = Persona.objects.filter(enabled=True).exclude(pk__in=personas.values("pk"))
    return Q(task_owner__in=personas.values("task_owner")) & ~Q(task_owner__in=others.values("task_owner"))


DECLARATIONS: list[Declaration] = [
    Deletable("task", Task, "Its text and its answer go. Its conversation stays.", roles.OPERATE),
    Dependants("automation.Task.project", Consequence.DELETED, "Queued tasks", UNFINISHED, _text),
    Dependants(
        "automation.Task.project", Consequence.DELETED, "Ended tasks, with their answers", ~UNFINISHED, _text
    ),
    Dependants("automation.Task.session", Consequence.BROKEN, "Tasks under way", UNFINISHED, _text),
    Dependants("automation.Run.session", Consequence.BROKEN, "Runs under way", UNFINISHED, name=None),
    Dependants(
        "automation.Task.prompt",
        Consequence.BROKEN,
        "Tasks that wait for an unsent prompt",
        UNFINISHED,
        _text,
    ),
    Dependants(
        "automation.Run.prompt",
        Consequence.BROKEN,
        "Runs that wait for an unsent prompt",
        UNFINISHED,
        name=None,
    ),
    Dependants(
        "automation.Task.task_owner",
        Consequence.BROKEN,
        "Queued tasks that no other persona takes",
        QUEUED & Q(launches=False),
        _text,
        target=Persona,
        matching=_only_for,
    ),
    Dependants("automation.Task.owner", Consequence.BROKEN, "Tasks that would run as them", QUEUED, _text),
    Dependants("automation.Task.persona", Consequence.BROKEN, "Tasks that would launch it", QUEUED, _text),
    Dependants("automation.Task.account", Consequence.BROKEN, "Tasks that it would pay for", QUEUED, _text),
    Unlisted(["automation.Task.worktree"], because="a worktree's row goes only with its project"),
    Unlisted(["automation.Task.shared_budget"], because="nobody deletes a shared budget"),
    Unlisted(["automation.Task.launch", "automation.Run.launch"], because="it is listed with its session"),
]
