"""Routes that go on with earlier work, or put it away."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import accounts, roles
from core.api.conventions import Guarded, whole_list
from core.api.idempotency import idempotent
from sessions_app.api.serializers import sessions
from sessions_app.api.views.sessions import described
from sessions_app.launch import briefs, origins, parts, resume
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import LaunchMode, Session
from sessions_app.monitoring import outside
from sessions_app.options import CLOSE_DEFAULT, PARK_ENABLED, PARK_IDLE_MINUTES
from transcripts import conversations
from transcripts.api.serializers import DaemonSerializer

Shape = serializers.Serializer[Any]


class ResumeSerializer(sessions.LaunchOptionsSerializer):
    mode = serializers.ChoiceField([mode for mode in LaunchMode if mode.is_resume], default=LaunchMode.FULL)


class BriefSerializer(Shape):
    brief = serializers.CharField()
    cost_usd = serializers.FloatField()
    truncated = serializers.BooleanField(help_text="The middle of a long conversation was left out.")


class RestoreFailureSerializer(Shape):
    id = serializers.IntegerField()
    title = serializers.CharField()
    error = serializers.CharField()
    code = serializers.CharField()


class RestorationSerializer(Shape):
    restored = serializers.ListField(child=serializers.IntegerField())
    failed = RestoreFailureSerializer(many=True)


class ClosePolicySerializer(Shape):
    close_default = serializers.ChoiceField(CLOSE_DEFAULT.choices)
    park_after_minutes = serializers.FloatField(allow_null=True, help_text="Null while parking is off.")


class OutsideAgentSerializer(Shape):
    pid = serializers.IntegerField()
    claude_session_id = serializers.CharField()
    title = serializers.CharField()
    cwd = serializers.CharField()
    activity = serializers.CharField(help_text="working, waiting or idle.")
    waiting_for = serializers.CharField()
    activity_since = serializers.DateTimeField()
    account_id = serializers.IntegerField()
    account_name = serializers.CharField()
    daemon = DaemonSerializer(allow_null=True)


class ResumeView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=ResumeSerializer, responses=sessions.SessionSerializer)
    @idempotent(atomic=False)
    def post(self, request: Request, sid: str) -> Response:
        """Goes on with a conversation, in its own folder and account. A fork gets a session of its own.

        So does a conversation that has none. A folder that is in no project becomes one.
        """
        roles.require(self.user, roles.REJOIN, "resume a conversation")
        options = LaunchOptions(**self.parsed(ResumeSerializer))
        return described(self.user, resume.resume(actor=self.user, conversation_id=sid, options=options))


class BriefView(Guarded):
    writes = roles.REJOIN

    @extend_schema(request=None, responses=BriefSerializer)
    def post(self, request: Request, sid: str) -> Response:
        """Has a model distil the conversation, on the account that held it. Nothing is launched."""
        session = Session.objects.filter(pk=conversations.get(sid).session_id or 0).first()
        account = origins.locate(sid, likeliest=accounts.default()).account
        accounts.require_usable(account, self.user)
        brief = briefs.distil(
            actor=self.user,
            conversation_id=sid,
            account=account,
            instead=parts.provider_routing(
                session.provider_override if session else "", host_id=account.host_id
            ),
        )
        return Response(BriefSerializer(brief).data)


class RestoreSessionsView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=None, responses=RestorationSerializer)
    def post(self, request: Request) -> Response:
        """Resumes every session that was `interrupted`, as by a reboot."""
        return Response(RestorationSerializer(resume.restore(actor=self.user)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Leaves them stopped, and no longer offers to restore them."""
        resume.leave_stopped(actor=self.user)
        return Response(status=204)


class ClosePolicyView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=ClosePolicySerializer)
    def get(self, request: Request) -> Response:
        """What closing a session does."""
        minutes = PARK_IDLE_MINUTES.get() if PARK_ENABLED.get() else None
        return Response({"close_default": CLOSE_DEFAULT.get(), "park_after_minutes": minutes})


class OutsideAgentsView(Guarded, generics.GenericAPIView[Any]):
    reads = roles.REJOIN

    @extend_schema(responses=OutsideAgentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The agents that run on any account's folder, and that Commander did not start."""
        return whole_list(OutsideAgentSerializer, outside.agents())
