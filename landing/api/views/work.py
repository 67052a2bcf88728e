"""The routes of the Work page: comparing, asking for a rebase, and cleaning up."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded, whole_list
from core.models import Project
from landing import cleaning
from landing.api.serializers import work as serializers
from landing.api.views.worktrees import OfWorktree
from review.conflicts import comparing, rebasing, watching
from sessions_app.api.serializers.sessions import PromptSerializer


class CompareView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Reads and compares every worktree now. Their bases are fetched in the background."""
        self.refuse_fields()
        projects = list(Project.objects.filter(pk__in=comparing.present().values("project")))
        for project in projects:
            watching.fetcher.ask(project.pk)
        comparing.look_at_all(*projects)
        return Response(status=204)


class RebaseView(OfWorktree):
    @extend_schema(request=None, responses={201: PromptSerializer})
    def post(self, request: Request, worktree_id: int) -> Response:
        """Queues a prompt that asks the worktree's agent to rebase, and names each conflict.

        A refusal is a 409 `UP_TO_DATE`, `NOT_COMPARED` or `NO_AUTHOR`.
        """
        self.refuse_fields()
        prompt = rebasing.ask(actor=self.user, worktree=self.worktree)
        return Response(PromptSerializer(prompt).data, status=201)


class CleanUpView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=serializers.CleanUpSerializer, responses=serializers.CleanedListSerializer)
    def post(self, request: Request) -> Response:
        """Removes landed worktrees, and stops and archives their sessions. Each has a result of its own.

        Without ids it takes all that have landed. `confirm` maps an id to the `details.confirm` of its
        `UNSAVED_WORK`.
        """
        self.refuse_fields("worktree_ids", "confirm")
        asked = self.parsed(serializers.CleanUpSerializer)
        results = cleaning.clean_up(
            actor=self.user, worktree_ids=asked.get("worktree_ids"), confirm=asked.get("confirm", {})
        )
        return whole_list(serializers.CleanedSerializer, results)
