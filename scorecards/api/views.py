"""The routes of scorecards and blame."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.models import Project
from node.blame.data import LineQuery
from personas.models import Persona
from review.api.views import OfSession
from scorecards import figures, outcomes
from scorecards.api import serializers
from scorecards.blame import answers, places


class ScorecardView(Guarded):
    reads = roles.OPERATE

    @extend_schema(responses=serializers.ScorecardSerializer)
    def get(self, request: Request, persona_id: str) -> Response:
        """What came of a persona's real work, by prompt version and model."""
        rows = figures.rows(outcomes.of(get_object_or_404(Persona, pk=persona_id)))
        answer = {"results": rows, "next": None, "note": figures.CAUTION}
        return Response(serializers.ScorecardSerializer(answer).data)


class BlameView(Guarded):
    reads = roles.OPERATE

    @extend_schema(parameters=[serializers.FileLineQuery], responses=serializers.LineBlameSerializer)
    def get(self, request: Request) -> Response:
        """The session behind a line of a file in a project or a worktree. With no record, it is null.

        `path` is absolute, or with `project_id` it starts at the top of that repository. `commit` reads the
        file as it was there.
        """
        asked = self.parsed(serializers.FileLineQuery)
        project = get_object_or_404(Project, pk=asked["project_id"]) if "project_id" in asked else None
        place = places.of_file(
            asked["path"], repository=asked["repository"], is_local=asked["local"], project=project
        )
        found = answers.in_file(place, LineQuery(asked["path"], asked["line"], asked["commit"]))
        return Response(serializers.LineBlameSerializer(found).data)


class DiffBlameView(OfSession):
    @extend_schema(parameters=[serializers.DiffLineQuery], responses=serializers.LineBlameSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """The session behind a line of this session's diff."""
        found = answers.in_diff(self.session, LineQuery(**self.parsed(serializers.DiffLineQuery)))
        return Response(serializers.LineBlameSerializer(found).data)


class CommitBlameView(Guarded):
    reads = roles.OPERATE

    @extend_schema(parameters=[serializers.CommitQuery], responses=serializers.CommitSearchSerializer)
    def get(self, request: Request) -> Response:
        """The sessions behind a commit, in whichever project has it.

        `unreachable` names the projects on offline hosts.
        """
        found = answers.of_commit(self.parsed(serializers.CommitQuery)["hash"].lower())
        return Response(serializers.CommitSearchSerializer(found).data)
