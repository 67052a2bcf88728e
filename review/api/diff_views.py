"""The routes that show a session's changes."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from review import reading, work
from review.api import diff_serializers as serializers
from review.api.views import OfSession


class DiffView(OfSession):
    @extend_schema(parameters=[serializers.DiffQuery], responses=serializers.DiffSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """All changes since the merge base, or outside a worktree since launch. A 409 says why not.

        Give at most one of `uncommitted`, `commit` and `since`. A look that is no longer kept is a 409
        `LOOK_GONE`.
        """
        git, session, asked = work.node_of(self.session).git, self.session, self.parsed(serializers.DiffQuery)
        if "since" in asked:
            diff = reading.changes_since(self.user, session, asked["since"])
        elif "commit" in asked:
            diff = git.commit_diff(work.of(session), asked["commit"])
        elif asked["uncommitted"]:
            diff = git.uncommitted_diff(work.of(session))
        else:
            diff = git.diff(work.of(session))
        answer = {"results": diff.files, "next": None, "base": diff.base, "omitted": diff.omitted}
        context = {"viewed": reading.viewed(self.user, session)}
        return Response(serializers.DiffSerializer(answer, context=context).data)


class DiffSizeView(OfSession):
    @extend_schema(responses=serializers.DiffSizeSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """How many files and lines the diff has."""
        diff = work.node_of(self.session).git.diff(work.of(self.session))
        size = {
            "files": len(diff.files) + diff.omitted,
            "additions": sum(file.additions for file in diff.files),
            "deletions": sum(file.deletions for file in diff.files),
        }
        return Response(serializers.DiffSizeSerializer(size).data)


class CommitsView(OfSession):
    @extend_schema(responses=serializers.BranchCommitsSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The commits that the diff covers."""
        found = work.node_of(self.session).git.commits(work.of(self.session))
        answer = {"results": found.listed, "next": None, "omitted": found.omitted}
        return Response(serializers.BranchCommitsSerializer(answer).data)


class ViewedView(OfSession):
    @extend_schema(request=serializers.ViewedSerializer, responses=serializers.ViewedSerializer)
    def post(self, request: Request, session_id: int) -> Response:
        """Marks one file's change as viewed by you, or takes the mark off."""
        self.refuse_fields("fingerprint", "viewed")
        session, asked = self.session, self.parsed(serializers.ViewedSerializer)
        reading.mark(
            user=self.user, session=session, fingerprint=asked["fingerprint"], is_viewed=asked["viewed"]
        )
        return Response(asked)


class LooksView(OfSession):
    @extend_schema(request=serializers.NewLookSerializer, responses={201: serializers.DiffVisitSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Notes that you are looking at the files as they are now, for the diff's `since`.

        Send it before you read the diff.
        """
        self.refuse_fields("replaces")
        session, asked = self.session, self.parsed(serializers.NewLookSerializer)
        visit = reading.note_look(user=self.user, session=session, **asked)
        return Response(serializers.DiffVisitSerializer(visit).data, status=201)
