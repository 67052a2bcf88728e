"""The bodies of the routes for workflows and their runs."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from automation.api.serializers import DenialSerializer
from claude_code.launching.launch import PERMISSION_MODES
from claude_code.transcript.messages import readable
from core.api.conventions import id_filter, row_by_id
from core.models import Account, Project
from personas.api.serializers import BudgetField
from sessions_app.api.serializers.worktrees import StartFieldsSerializer
from workflows import decisions, records, services
from workflows.models import Attempt, Workflow, WorkflowRun
from workflows.steps import MAX_STEPS, Kind

State = WorkflowRun.State

MAX_SHOWN_CHARS = 100_000


class WorkflowStepSerializer(serializers.Serializer[Any]):
    """A persona with its task, or one of the four other kinds as true."""

    persona_id = serializers.CharField(required=False)
    task = serializers.CharField(required=False, allow_blank=True, help_text="It follows the run's task.")
    verdict = serializers.BooleanField(required=False, help_text="The persona reviews, and gives one.")
    author = serializers.BooleanField(required=False, help_text="Work that is sent back comes to this step.")
    check = serializers.BooleanField(required=False)
    approve = serializers.BooleanField(required=False)
    pull_request = serializers.BooleanField(required=False)
    land = serializers.BooleanField(required=False)


@extend_schema_field(WorkflowStepSerializer(many=True))
class StepsField(serializers.JSONField):
    """`steps.parse` checks it, as it does in admin and in an import."""


class WorkflowSerializer(serializers.ModelSerializer[Workflow]):
    id = serializers.SlugField(max_length=64)
    steps = StepsField()

    class Meta:
        model = Workflow
        fields = ["id", *services.EDITABLE, "is_builtin"]


class MaskedField(serializers.CharField):
    """An agent's words, or a check's output."""

    def to_representation(self, value: str) -> str:
        return readable(value, MAX_SHOWN_CHARS)


class AttemptSerializer(serializers.ModelSerializer[Attempt]):
    step = serializers.SerializerMethodField(help_text="From 1.")
    kind = serializers.ChoiceField(Kind.choices)
    outcome = serializers.ChoiceField(
        Attempt.Outcome.choices, allow_blank=True, help_text="Empty until it ends."
    )
    answer = MaskedField()
    comments = MaskedField()
    denied = DenialSerializer(many=True)

    class Meta:
        model = Attempt
        fields = [
            *("number", "step", "kind", "cause", "persona_id", "prompt_version", "session_id"),
            *("outcome", "decided_by", "detail", "answer", "comments", "denied", "url", "commit", "cost_usd"),
            *("started_at", "finished_at"),
        ]

    def get_step(self, attempt: Attempt) -> int:
        return attempt.position + 1


class RunStepSerializer(serializers.Serializer[Any]):
    """A step of the run's own definition, as its latest attempt left it."""

    number = serializers.IntegerField(help_text="From 1.")
    kind = serializers.ChoiceField(Kind.choices)
    persona_id = serializers.CharField(allow_null=True)
    task = serializers.CharField(allow_blank=True)
    state = serializers.ChoiceField(State.choices)
    outcome = serializers.CharField(allow_blank=True)
    answer = MaskedField(help_text="Empty in a list.")
    session_id = serializers.IntegerField(allow_null=True)
    attempt_count = serializers.IntegerField()
    cost_usd = serializers.FloatField(allow_null=True, help_text="Of all its attempts.")


class ListedWorkflowRunSerializer(serializers.ModelSerializer[WorkflowRun]):
    workflow_id = serializers.CharField(allow_null=True, help_text="Null once it has been deleted.")
    workflow_name = serializers.CharField(source="definition.name")
    project_name = serializers.CharField(source="project.name")
    worktree_id = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(State.choices)
    title = MaskedField()
    steps = serializers.SerializerMethodField()
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null if a model has no price.")
    budget_usd = serializers.FloatField(source="budget.usd")
    rounds = serializers.SerializerMethodField(help_text="How many of max_rounds it has used.")
    max_rounds = serializers.IntegerField(source="definition.max_rounds")

    class Meta:
        model = WorkflowRun
        fields = [
            *("id", "workflow_id", "workflow_name", "project_id", "project_name", "worktree_id"),
            *("title", "started_by", "state", "detail", "paused_by", "is_taken_over", "steps"),
            *("rounds", "max_rounds", "cost_usd", "budget_usd", "created_at", "finished_at"),
        ]

    def get_rounds(self, run: WorkflowRun) -> int:
        return decisions.rounds_used(records.history_of(run.attempts.all(), with_open=True))

    @extend_schema_field(RunStepSerializer(many=True))
    def get_steps(self, run: WorkflowRun) -> Any:
        attempts = list(run.attempts.all())
        standing = decisions.passed_steps(run.definition, records.history_of(attempts, with_open=True))
        rows = []
        for position, step in enumerate(run.definition.steps):
            own = [attempt for attempt in attempts if attempt.position == position]
            last, costs = own[-1] if own else Attempt(), [attempt.cost_usd for attempt in own]
            is_latest = bool(own) and last is attempts[-1]
            rows.append(
                {
                    "number": position + 1,
                    "kind": step.kind,
                    "persona_id": step.persona_id or None,
                    "task": step.task,
                    "state": State.DONE if position in standing else _state_of(run, last, is_latest),
                    "outcome": last.outcome,
                    "answer": "" if "answer" in last.get_deferred_fields() else last.answer,
                    "session_id": last.session_id,
                    "attempt_count": len(own),
                    "cost_usd": None if None in costs else round(sum(filter(None, costs)), 6),
                }
            )
        return RunStepSerializer(rows, many=True).data


def _state_of(run: WorkflowRun, last: Attempt, is_latest: bool) -> str:
    """A step that has not passed is still to come, unless the run is at it or has ended there."""
    return run.state if is_latest and not (last.outcome and run.is_under_way) else State.QUEUED


class WorkflowRunSerializer(ListedWorkflowRunSerializer):
    task = MaskedField()
    branch = serializers.CharField(source="worktree.branch", default=None, allow_null=True)
    attempts = AttemptSerializer(many=True)
    card_id = serializers.SerializerMethodField(help_text="The card in /api/approvals that asks about it.")
    session_id = serializers.SerializerMethodField(help_text="The session that a takeover leaves to you.")
    furthest_retry = serializers.SerializerMethodField(help_text="The last step that a retry may begin at.")

    class Meta(ListedWorkflowRunSerializer.Meta):
        fields = [
            *ListedWorkflowRunSerializer.Meta.fields,
            *("task", "branch", "attempts", "card_id", "session_id", "furthest_retry"),
        ]

    def get_card_id(self, run: WorkflowRun) -> int | None:
        return records.cards_of(run).values_list("pk", flat=True).last()

    def get_session_id(self, run: WorkflowRun) -> int | None:
        return session.pk if (session := records.session_to_lead(run)) else None

    def get_furthest_retry(self, run: WorkflowRun) -> int:
        return decisions.furthest_retry(run.definition, records.history_of(run.attempts.all())) + 1


class NewWorkflowRunSerializer(StartFieldsSerializer):
    worktree = None  # type: ignore[assignment]
    project_id = row_by_id(Project, source="project")
    task = serializers.CharField(default="", allow_blank=True, help_text="Every persona is given it.")
    title = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="By default, how the task starts."
    )
    budget_usd = BudgetField(help_text="For all its sessions. Left out, it is the workflow's.")
    account_id = row_by_id(Account, source="account", required=False, allow_null=True)
    sandbox = serializers.BooleanField(
        required=False, allow_null=True, help_text="Left out, as the workflow says."
    )
    permission_mode = serializers.ChoiceField(
        PERMISSION_MODES, required=False, allow_null=True, help_text="Of the personas that do not review."
    )


class RetrySerializer(serializers.Serializer[Any]):
    step = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_STEPS,
        help_text="By default, the first that has not passed.",
    )


class WorkflowRunQuery(serializers.Serializer[Any]):
    project = id_filter()
    worktree = id_filter()
    workflow = serializers.SlugField(required=False)
    state = serializers.ChoiceField(State.choices, required=False)
    finished = serializers.BooleanField(required=False)
