"""The routes of a worktree's check."""

import contextlib

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import Refusal
from landing.api.serializers.checks import CheckDetailsSerializer, CheckQuery
from landing.api.serializers.worktrees import WorktreeSerializer
from landing.api.views.worktrees import OfWorktree
from review.checks import services
from review.models import CheckState
from sessions_app.api.serializers.sessions import PromptSerializer


class CheckView(OfWorktree):
    @extend_schema(parameters=[CheckQuery], responses=CheckDetailsSerializer)
    def get(self, request: Request, worktree_id: int) -> Response:
        """The latest check, even one that is out of date. Its output grows while it runs.

        Poll with `?compare=false`, which runs no git.
        """
        worktree = self.worktree
        if self.parsed(CheckQuery)["compare"] and worktree.project.check_command:
            with contextlib.suppress(Refusal):  # the worktree's own `problem` says why
                services.look(worktree)
        return Response(CheckDetailsSerializer(CheckState.of(worktree)).data)

    @extend_schema(request=None, responses={202: WorktreeSerializer})
    def post(self, request: Request, worktree_id: int) -> Response:
        """Starts the project's check in the worktree, or joins the one that is under way.

        It answers 409 `NO_CHECK` if the project has no check command.
        """
        self.refuse_fields()
        services.start(actor=self.user, worktree=self.worktree)
        return self.described(202)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, worktree_id: int) -> Response:
        """Stops a check that waits or runs."""
        services.stop(actor=self.user, worktree=self.worktree)
        return Response(status=204)


class SendFailureView(OfWorktree):
    @extend_schema(request=None, responses={201: PromptSerializer})
    def post(self, request: Request, worktree_id: int) -> Response:
        """Queues the check's failure for the worktree's agent.

        A refusal is a 409 `NO_FAILURE`, `CHANGED`, `ALREADY_SENT` or `NO_AUTHOR`.
        """
        self.refuse_fields()
        prompt = services.send_failure(actor=self.user, worktree=self.worktree)
        return Response(PromptSerializer(prompt).data, status=201)
