"""What the launcher offers as a worktree's start, and a worktree's shell."""

from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import nodes, roles
from core.api.conventions import Guarded
from core.models import Project
from sessions_app import shell_tabs
from sessions_app.api.serializers.worktrees import (
    BranchesSerializer,
    FoundPullRequestSerializer,
    ShellSerializer,
)
from worktrees import ports, pull_requests
from worktrees.models import Worktree


class BranchesView(Guarded):
    reads = roles.OPERATE

    @extend_schema(responses=BranchesSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The project's branches and the fetched ones of its remotes, the latest first."""
        project = generics.get_object_or_404(Project, pk=project_id)
        return Response(BranchesSerializer(nodes.of(project.host_id).git.project_branches(project.path)).data)


class FoundPullRequestView(Guarded):
    reads = roles.OPERATE

    @extend_schema(responses=FoundPullRequestSerializer)
    def get(self, request: Request, project_id: int, number: int) -> Response:
        """What a launch with this `pull_request` would check out."""
        project = generics.get_object_or_404(Project, pk=project_id)
        return Response(FoundPullRequestSerializer(pull_requests.look_up(project, number)).data)


class ShellView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=None, responses=ShellSerializer)
    def post(self, request: Request, worktree_id: int) -> Response:
        """The caller's shell in this worktree, which is started if it does not run."""
        worktree = generics.get_object_or_404(Worktree, pk=worktree_id)
        self.refuse_fields()
        session = shell_tabs.open_in(actor=self.user, worktree=worktree)
        worktree.refresh_from_db(fields=["port"])
        return Response({"session_id": session.pk, "ports": ports.of(worktree)})
