"""The routes that list, show and remove worktrees."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import NotFound
from core import roles
from core.api.conventions import Guarded
from landing import listing
from landing.api.serializers import worktrees as serializers
from review import removal
from review.api.serializers import RemovalQuery
from review.conflicts import comparing, watching
from worktrees import branches
from worktrees.models import Worktree


def described(worktree_id: int, status: int = 200) -> Response:
    worktree = get_object_or_404(listing.worktrees(), pk=worktree_id)
    branches.follow(worktree)
    return Response(serializers.WorktreeSerializer(worktree).data, status=status)


class OfWorktree(Guarded):
    """A route under a worktree that has not been removed."""

    reads = writes = roles.OPERATE

    @property
    def worktree(self) -> Worktree:
        worktree = get_object_or_404(
            Worktree.objects.select_related("project"), pk=self.kwargs["worktree_id"]
        )
        if worktree.removed_at:
            raise NotFound("This worktree has been removed. Launching its session puts it back.")
        branches.follow(worktree)
        return worktree

    def described(self, status: int = 200) -> Response:
        return described(self.kwargs["worktree_id"], status)


class WorktreeViewSet(Guarded, mixins.ListModelMixin, viewsets.GenericViewSet[Worktree]):
    """Worktrees that have not been removed, newest first, as they were last compared."""

    reads = writes = roles.OPERATE
    queryset = Worktree.objects.none()
    serializer_class = serializers.WorktreeSerializer

    def get_queryset(self) -> QuerySet[Worktree]:
        rows = listing.worktrees()
        return rows if self.action == "retrieve" else rows.filter(removed_at=None)

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        branches.follow_promptly(*page or [])
        return page

    @extend_schema(parameters=[serializers.WorktreeQuery])
    def retrieve(self, request: Request, pk: str) -> Response:
        """Compares the worktree with its base and with the project's other worktrees, and shows it.

        In `conflicts`, a null `worktree_id` is the base. Poll with `?compare=false`, which runs no git.
        """
        worktree = self.get_object()
        if self.parsed(serializers.WorktreeQuery)["compare"] and worktree.removed_at is None:
            watching.fetcher.ask(worktree.project_id)
            comparing.look(worktree)
        return described(worktree.pk)

    @extend_schema(parameters=[RemovalQuery])
    def destroy(self, request: Request, pk: str) -> Response:
        """Unless confirmed, a 409 names any ignored, uncommitted or unpushed work."""
        confirm = request.query_params.get("confirm", "")
        removal.remove(actor=self.user, worktree=self.get_object(), confirm=confirm)
        return Response(status=204)
