"""Routes for projects, and for completing a folder's path."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from core import nodes, projects, roles
from core.api.clashes import refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded, whole_list
from core.api.serializers import FolderQuery, FolderSerializer, HostQuery, ProjectSerializer
from core.models import Project


class ProjectViewSet(Guarded, viewsets.ModelViewSet[Project]):
    """Folders in which agents work."""

    reads = roles.WATCH
    writes = roles.OPERATE
    http_method_names = WITHOUT_PUT
    queryset = Project.objects.select_related("host")
    serializer_class = ProjectSerializer

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Project]) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: serializers.BaseSerializer[Project]) -> None:
        project = serializer.instance or Project()
        for name, value in serializer.validated_data.items():
            setattr(project, name, value)
        serializer.instance = projects.save(actor=self.user, project=project)

    def perform_destroy(self, instance: Project) -> None:
        projects.delete(actor=self.user, project=instance)

    @extend_schema(parameters=[HostQuery], responses=FolderSerializer(many=True))
    @action(detail=False, reads=roles.OPERATE)
    def suggestions(self, request: Request) -> Response:
        """Folders that Claude Code already knows, and that are not projects yet."""
        return whole_list(FolderSerializer, projects.suggestions(self.asked_host_id(HostQuery)))


class FolderCompletionView(Guarded, GenericAPIView[Any]):
    reads = roles.OPERATE

    @extend_schema(parameters=[FolderQuery], responses=FolderSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Completes a folder's path on the server, or on a host."""
        folders = nodes.of(self.asked_host_id(HostQuery)).folders
        return whole_list(FolderSerializer, folders.completions(self.parsed(FolderQuery)["path"]))
