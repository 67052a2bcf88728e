from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from node.git.data import CommitRequest
from review import comments, hand_offs, last_turn, publishing, removal, wall, work
from review.api import serializers
from sessions_app.api.serializers.sessions import PromptSerializer, SessionSerializer
from sessions_app.api.views.sessions import described
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Session


class OfSession(Guarded):
    reads = writes = roles.OPERATE

    @property
    def session(self) -> Session:
        return get_object_or_404(Session.objects.select_related("project"), pk=self.kwargs["session_id"])


class SessionWorktreeView(OfSession):
    @extend_schema(parameters=[serializers.RemovalQuery], responses={204: None})
    def delete(self, request: Request, session_id: int) -> Response:
        """Removes the worktree. Unless confirmed, a 409 names any ignored, uncommitted or unpushed work."""
        confirm = request.query_params.get("confirm", "")
        removal.remove(actor=self.user, worktree=removal.of_session(self.session), confirm=confirm)
        return Response(status=204)


class CommentsView(OfSession):
    @extend_schema(request=serializers.ReviewSerializer, responses={201: PromptSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Queues comments on lines of the diff, as one prompt."""
        asked = self.parsed(serializers.ReviewSerializer)
        given = [comments.Comment(**fields) for fields in asked["comments"]]
        prompt = comments.send(actor=self.user, session=self.session, comments=given, note=asked["note"])
        return Response(PromptSerializer(prompt).data, status=201)


def described_checkout(session: Session) -> Response:
    return Response(serializers.CheckoutSerializer(work.node_of(session).git.describe(work.of(session))).data)


class CheckoutView(OfSession):
    @extend_schema(responses=serializers.CheckoutSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The branch that the session works on, and what is left to commit and to push."""
        return described_checkout(self.session)


class CommitView(OfSession):
    @extend_schema(request=serializers.CommitSerializer, responses=serializers.CommittedSerializer)
    def post(self, request: Request, session_id: int) -> Response:
        """Commits, with the hooks that are not `withheld`. A failure is a 409 with git's `output`."""
        session, asked = self.session, self.parsed(serializers.CommitSerializer)
        warnings = publishing.commit(actor=self.user, session=session, request=CommitRequest(**asked))
        return Response({**described_checkout(session).data, "warnings": warnings})


class PushView(OfSession):
    @extend_schema(request=serializers.PushSerializer, responses=serializers.CheckoutSerializer)
    def post(self, request: Request, session_id: int) -> Response:
        """Pushes the branch, with a lease after a rebase. A failure is a 409 with git's `output`."""
        publishing.push(actor=self.user, session=self.session, **self.parsed(serializers.PushSerializer))
        return described_checkout(self.session)


class HandOffView(OfSession):
    @extend_schema(responses=serializers.PassedTurnSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The turn that a hand-off would pass on."""
        return Response(serializers.PassedTurnSerializer(last_turn.of(self.session)).data)

    @extend_schema(request=serializers.HandOffSerializer, responses={201: SessionSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Launches another persona in the same folder, with the prompt and answer of the last turn."""
        sender, asked = self.session, self.parsed(serializers.HandOffSerializer)
        persona = asked.pop("persona")
        receiver = hand_offs.hand_off(
            actor=self.user, sender=sender, persona=persona, options=LaunchOptions(**asked)
        )
        return described(self.user, receiver.pk, status=201)


class SendBackView(OfSession):
    @extend_schema(responses=serializers.ReplySerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The answer that would be sent back, and whether it can be or has been."""
        return Response(serializers.ReplySerializer(hand_offs.reply_of(self.session)).data)

    @extend_schema(request=serializers.SendBackSerializer, responses={201: PromptSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Queues this session's last answer on the one that handed it the work.

        With `turn_id`, a later turn is refused with 409 `CHANGED`.
        """
        prompt = hand_offs.send_back(
            actor=self.user, session=self.session, **self.parsed(serializers.SendBackSerializer)
        )
        return Response(PromptSerializer(prompt).data, status=201)


class ChainView(OfSession):
    reads = roles.WATCH

    @extend_schema(responses=serializers.ChainSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The sessions that this work has passed through, and what they have cost."""
        return Response(serializers.ChainSerializer(hand_offs.chain(self.session)).data)


class WallView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=serializers.WallSerializer)
    def get(self, request: Request) -> Response:
        """The branch, cost and answer of each session that `GET /api/sessions?recent=50` lists."""
        facts = wall.facts(self.user)
        return Response(serializers.WallSerializer({"results": facts, "next": None}).data)
