"""The routes of the landing queue."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.api.idempotency import idempotent
from landing.api.serializers import queue as serializers
from landing.api.views.worktrees import OfWorktree
from landing.models import LandedCommit, Landing
from landing.queue import services
from sessions_app.api.serializers.sessions import PromptSerializer


class LandView(OfWorktree):
    @extend_schema(responses=serializers.LandingProposalSerializer)
    def get(self, request: Request, worktree_id: int) -> Response:
        """What would land now, with a suggested message."""
        return Response(serializers.LandingProposalSerializer(services.propose(self.worktree)).data)

    @extend_schema(request=serializers.LandSerializer, responses={202: serializers.LandingSerializer})
    @idempotent(atomic=False)
    def post(self, request: Request, worktree_id: int) -> Response:
        """Queues the worktree's last commit for its base. With `commit`, any other one is refused.

        It takes an `Idempotency-Key`.
        """
        worktree = self.worktree
        self.refuse_fields("message", "commit", "method")
        entry = services.land(actor=self.user, worktree=worktree, **self.parsed(serializers.LandSerializer))
        return Response(serializers.LandingSerializer(entry).data, status=202)


@extend_schema_view(list=extend_schema(parameters=[serializers.LandingQuery]))
class LandingViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Landing]):
    """Entries of the landing queues, past ones included, newest first."""

    reads = writes = roles.OPERATE
    queryset = Landing.objects.select_related("worktree__project").prefetch_related("commits")
    serializer_class = serializers.LandingSerializer

    def get_queryset(self) -> QuerySet[Landing]:
        rows = super().get_queryset()
        asked = self.parsed(serializers.LandingQuery) if self.action == "list" else {}
        if "worktree_id" in asked:
            rows = rows.filter(worktree=asked["worktree_id"])
        if "made" in asked:
            made = LandedCommit.objects.filter(commit__startswith=asked["made"].lower())
            rows = rows.filter(pk__in=made.values("landing"))
        return rows

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Takes the entry out of the queue, or dismisses a blocked one. It is too late once it is pushed.

        The answer is then 409 `TOO_LATE`.
        """
        entry = self.get_object()
        self.refuse_fields()
        services.cancel(actor=self.user, entry=entry)
        return Response(serializers.LandingSerializer(entry).data)

    @extend_schema(request=None, responses={201: PromptSerializer})
    @action(detail=True, methods=["post"], url_path="send-back")
    def send_back(self, request: Request, pk: str) -> Response:
        """Tells the worktree's agent why the entry is blocked.

        A second time is a 409 `ALREADY_SENT`.
        """
        entry = self.get_object()
        self.refuse_fields()
        return Response(PromptSerializer(services.send_back(actor=self.user, entry=entry)).data, status=201)
