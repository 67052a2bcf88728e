"""The routes of a worktree's pull request."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from landing.api.serializers import pull_requests as serializers
from landing.api.serializers.worktrees import WorktreeSerializer
from landing.api.views.worktrees import OfWorktree
from landing.pull_requests import feedback, lookup, opening
from sessions_app.api.serializers.sessions import PromptSerializer


class PullRequestView(OfWorktree):
    @extend_schema(responses=serializers.PullRequestDetailSerializer)
    def get(self, request: Request, worktree_id: int) -> Response:
        """The pull request with its checks, reviews and comments, as the forge last gave them."""
        return Response(serializers.PullRequestDetailSerializer(lookup.require(self.worktree)).data)

    @extend_schema(
        request=serializers.OpenPullRequestSerializer,
        responses={200: WorktreeSerializer, 201: WorktreeSerializer},
    )
    def post(self, request: Request, worktree_id: int) -> Response:
        """Pushes the branch and opens a pull request. If one is open already, it only pushes.

        A refusal is a 409, such as `NO_FORGE`, `NO_COMMITS`, `CHANGED` or `FORGE_FAILED`.
        `FORGE_UNREACHABLE` and `FORGE_RATE_LIMITED` add `retry_after`, in seconds.
        """
        worktree = self.worktree
        self.refuse_fields("title", "body", "commit")
        asked = self.parsed(serializers.OpenPullRequestSerializer)
        is_new = opening.open_one(actor=self.user, worktree=worktree, **asked)
        return self.described(201 if is_new else 200)


class PullRequestDraftView(OfWorktree):
    @extend_schema(responses=serializers.PullRequestDraftSerializer)
    def get(self, request: Request, worktree_id: int) -> Response:
        """Whether a pull request can be opened, and a title and a body for it."""
        return Response(serializers.PullRequestDraftSerializer(opening.draft(self.worktree)).data)


class PullRequestPushView(OfWorktree):
    @extend_schema(request=serializers.PushToPullRequestSerializer, responses=WorktreeSerializer)
    def post(self, request: Request, worktree_id: int) -> Response:
        """Pushes the worktree's commits to its pull request."""
        worktree = self.worktree
        self.refuse_fields("commit")
        opening.push(
            actor=self.user, worktree=worktree, **self.parsed(serializers.PushToPullRequestSerializer)
        )
        return self.described()


class PullRequestRefreshView(OfWorktree):
    @extend_schema(request=None, responses=WorktreeSerializer)
    def post(self, request: Request, worktree_id: int) -> Response:
        """Asks the forge now. It also finds a pull request that was opened for the branch elsewhere."""
        worktree = self.worktree
        self.refuse_fields()
        opening.refresh(worktree)
        return self.described()


class PullRequestSendView(OfWorktree):
    @extend_schema(request=serializers.SendFeedbackSerializer, responses={201: PromptSerializer})
    def post(self, request: Request, worktree_id: int) -> Response:
        """Queues comments and failed checks for the agent, as one prompt that quotes them.

        Without `keys`, it sends all that are unsent.
        """
        worktree = self.worktree
        self.refuse_fields("keys")
        asked = self.parsed(serializers.SendFeedbackSerializer)
        prompt = feedback.send(actor=self.user, worktree=worktree, **asked)
        return Response(PromptSerializer(prompt).data, status=201)
