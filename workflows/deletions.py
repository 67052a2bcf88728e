"""What deleting a workflow or a run does, and what other deletions do to them."""

from django.db.models import Q

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Rows, Unlisted
from personas.models import Persona
from sessions_app.models import Session
from workflows.models import Workflow, WorkflowRun

UNFINISHED = Q(finished_at=None)


def _title(run: WorkflowRun) -> str:
    return run.title


def _naming(personas: Rows) -> Q:
    gone = set(personas.values_list("pk", flat=True))
    users = [one for one in Workflow.objects.all() if gone & {step.get("persona_id") for step in one.steps}]
    return Q(pk__in=[workflow.pk for workflow in users])


DECLARATIONS: list[Declaration] = [
    Deletable("workflow", Workflow, "Its runs stay, and those under way go on."),
    Deletable(
        "workflow-run",
        WorkflowRun,
        "Its task and the record of its steps go. Its sessions and its worktree stay.",
        roles.OPERATE,
    ),
    Dependants("workflows.WorkflowRun.project", Consequence.DELETED, "Workflow runs", name=_title),
    Dependants(
        "workflows.WorkflowRun.owner", Consequence.BROKEN, "Workflow runs under way", UNFINISHED, _title
    ),
    Dependants(
        "workflows.WorkflowRun.account",
        Consequence.CHANGED,
        "Workflow runs that a retry would put on the default account",
        name=_title,
    ),
    Dependants("workflows.Workflow.steps", Consequence.BROKEN, "Workflows", target=Persona, matching=_naming),
    Dependants(
        "workflows.Attempt.session_id",
        Consequence.BROKEN,
        "Steps of workflow runs under way",
        Q(run__finished_at=None),
        target=Session,
        matching=lambda sessions: Q(session_id__in=sessions.values("pk")),
    ),
    Unlisted(["workflows.WorkflowRun.workflow"], because="a run keeps its own copy of the definition"),
    Unlisted(["workflows.WorkflowRun.budget"], because="nobody deletes a budget"),
    Unlisted(["workflows.WorkflowRun.worktree"], because="a worktree's row goes only with its project"),
    Unlisted(
        [f"workflows.Attempt.{name}" for name in ("run", "prompt", "launch", "landing", "persona_id")],
        because="it is a part of its run's record",
    ),
]
