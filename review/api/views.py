from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from review import removal, work
from review.api import shapes
from sessions_app.models import Session


class OfSession(Guarded):
    reads = writes = roles.OPERATE

    @property
    def session(self) -> Session:
        return get_object_or_404(Session.objects.select_related("project"), pk=self.kwargs["session_id"])


class DiffView(OfSession):
    @extend_schema(responses=shapes.DiffSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """Everything changed since launch, commits and untracked files included. A 409 says why not."""
        found = work.of(self.session)
        diff = found.diff()
        answer = {"results": diff.files, "next": None, "base": found.baseline.commit, "omitted": diff.omitted}
        return Response(shapes.DiffSerializer(answer).data)


class SessionWorktreeView(OfSession):
    @extend_schema(parameters=[shapes.RemovalQuery], responses={204: None})
    def delete(self, request: Request, session_id: int) -> Response:
        """Removes the worktree. Unless confirmed, a 409 names any uncommitted or unpushed work."""
        confirm = request.query_params.get("confirm", "")
        removal.remove(actor=self.user, worktree=removal.of_session(self.session), confirm=confirm)
        return Response(status=204)
