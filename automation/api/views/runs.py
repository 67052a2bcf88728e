from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from automation import callers, local_access, runs
from automation.api.serializers import DenialSerializer, WorkFieldsSerializer, pop_options
from automation.client import AGENT_HEADER
from automation.models import Run
from core import roles
from core.api.conventions import Guarded
from core.api.idempotency import idempotent
from core.models import MAX_PATH
from personas.api.serializers import BudgetField

AGENT = OpenApiParameter(
    AGENT_HEADER,
    location=OpenApiParameter.HEADER,
    description="Inside a session, `commander run` sends that session's token. The run is then its child.",
)


class RunSerializer(serializers.ModelSerializer[Run]):
    session_id = serializers.IntegerField(allow_null=True)
    denied = DenialSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            *("id", "session_id", "unattended", "state", "detail", "answer", "cost_usd", "denied"),
            *("wait_in_inbox", "tolerate_denials", "created_at", "deadline", "finished_at"),
        ]


class NewRunSerializer(WorkFieldsSerializer):
    project_path = serializers.CharField(
        max_length=MAX_PATH, help_text="It becomes a project if need be, unless it is in a worktree."
    )
    task = serializers.CharField()
    title = serializers.CharField(
        required=False, max_length=200, help_text="By default, how the task starts."
    )
    budget_usd = BudgetField(help_text="Left out, it is the persona's default.")
    unattended = serializers.BooleanField(
        default=False, help_text="Deny what needs a person, and stop the session at the end."
    )
    wait_in_inbox = serializers.BooleanField(
        default=False, help_text="If unattended: what needs a person waits for one, and is not denied."
    )

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if asked["timeout_s"] is not None and not asked["unattended"]:
            raise serializers.ValidationError("Only an unattended run is ended by timeout_s. Leave it out.")
        return asked


class RunViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Run]):
    """Tasks that were each given a new session, newest first. One is over once it has `finished_at`."""

    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = Run.objects.all()
    serializer_class = RunSerializer

    @extend_schema(request=NewRunSerializer, responses={201: RunSerializer}, parameters=[AGENT])
    @idempotent(atomic=False)
    def create(self, request: Request) -> Response:
        """Creates a session, launches it on the task, and follows that to its end."""
        asked = self.parsed(NewRunSerializer)
        actor = local_access.actor_for(self.user)
        proof = request.headers.get(AGENT_HEADER)
        parent = None if proof is None else callers.agent_of(proof)
        place = callers.place_of(actor=actor, path=asked.pop("project_path"), agent=parent)
        options = pop_options(asked, task=asked.pop("task"), polling=False)
        run = runs.start(actor=actor, place=place, parent=parent, options=options, **asked)
        return Response(RunSerializer(run).data, status=201)
