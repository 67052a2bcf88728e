from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from automation import local_access, runs
from automation.models import Run
from core import audit, roles
from core.api.conventions import Guarded, row_by_id
from core.api.idempotency import idempotent
from core.models import MAX_PATH, Account
from personas.api.serializers import BudgetField, PersonaField
from sessions_app.api.serializers.worktrees import StartFieldsSerializer
from sessions_app.launch.context import LaunchOptions

MAX_TIMEOUT_S = 365 * 24 * 3600


class DenialSerializer(serializers.Serializer[Any]):
    tool = serializers.CharField()
    summary = serializers.CharField()


class RunSerializer(serializers.ModelSerializer[Run]):
    session_id = serializers.IntegerField(allow_null=True)
    denied = DenialSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            *("id", "session_id", "unattended", "state", "detail", "answer", "cost_usd", "denied"),
            *("created_at", "deadline", "finished_at"),
        ]


class NewRunSerializer(StartFieldsSerializer):
    persona_id = PersonaField(source="persona")
    project_path = serializers.CharField(max_length=MAX_PATH, help_text="It becomes a project if need be.")
    task = serializers.CharField()
    title = serializers.CharField(
        required=False, max_length=200, help_text="By default, how the task starts."
    )
    account_id = row_by_id(Account, source="account", required=False, allow_null=True)
    budget_usd = BudgetField(help_text="Left out, it is the persona's default.")
    unattended = serializers.BooleanField(
        default=False, help_text="Deny what needs a person, and stop the session at the end."
    )
    timeout_s = serializers.IntegerField(
        default=None, allow_null=True, min_value=0, max_value=MAX_TIMEOUT_S, help_text="If unattended."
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

    @extend_schema(request=NewRunSerializer, responses={201: RunSerializer})
    @idempotent(atomic=False)
    def create(self, request: Request) -> Response:
        """Creates a session, launches it on the task, and follows that to its end."""
        asked = self.parsed(NewRunSerializer)
        # The machine's own token is nobody's, so its sessions and their cards reach everyone.
        actor = audit.COMMAND_LINE if local_access.is_local(self.user) else self.user
        project = runs.project_at(actor=actor, path=asked.pop("project_path"))
        start = {name: asked.pop(name, None) for name in StartFieldsSerializer().get_fields()}
        start["worktree"] = start["worktree"] or None  # a new session has none to leave
        options = LaunchOptions(task=asked.pop("task"), polling=False, **start)
        run = runs.start(actor=actor, project=project, options=options, **asked)
        return Response(RunSerializer(run).data, status=201)
