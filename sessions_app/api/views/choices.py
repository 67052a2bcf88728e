from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded, whole_list
from core.models import Project
from sessions_app.api.serializers.choices import ChoicesSerializer, LaunchChoicesSerializer
from sessions_app.launch import choices
from sessions_app.models import LaunchChoices


class LaunchChoicesView(Guarded, generics.GenericAPIView[LaunchChoices]):
    reads = roles.OPERATE

    @extend_schema(responses=LaunchChoicesSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What the caller last chose in the launcher, for each project. The latest is first.

        They only fill in the form: a launch through the API does not read them.
        """
        return whole_list(LaunchChoicesSerializer, LaunchChoices.objects.filter(user=self.user))


class ProjectChoicesView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=ChoicesSerializer, responses=LaunchChoicesSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Replaces what the caller's launcher starts with in this project."""
        project = generics.get_object_or_404(Project, pk=project_id)
        self.refuse_fields(*ChoicesSerializer().fields)
        row = choices.remember(actor=self.user, project=project, choices=self.parsed(ChoicesSerializer))
        return Response(LaunchChoicesSerializer(row).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Forgets the caller's choices for this project."""
        choices.forget(actor=self.user, project=generics.get_object_or_404(Project, pk=project_id))
        return Response(status=204)
