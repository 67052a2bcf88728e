"""Routes about the caller."""

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import Refusal
from core import people, roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import Guarded
from core.models import Profile
from people import profiles
from people.api.serializers import LinkSerializer, MeSerializer
from people.sign_on import flow


class MeView(Guarded, GenericAPIView[Profile]):
    reads = writes = roles.WATCH
    serializer_class = MeSerializer

    def get_object(self) -> Profile:
        profile = people.profile_of(self.user)
        profile.user = self.user
        return profile

    def get(self, request: Request) -> Response:
        """Who the caller is."""
        return Response(MeSerializer(self.get_object()).data)

    @refuses_clashes
    def patch(self, request: Request) -> Response:
        """Changes the caller's git name and email, forge token or default account."""
        self.refuse_fields(*MeSerializer.WRITABLE, LOADED)
        profiles.change(actor=self.user, user=self.user, **self.parsed(MeSerializer, partial=True))
        return self.get(request)


class LinkView(Guarded):
    writes = roles.WATCH

    @extend_schema(request=None, responses=LinkSerializer)
    def post(self, request: Request) -> Response:
        """Begins to link the caller to their account at the provider of single sign-on."""
        self.refuse_fields()
        if request.auth:
            raise Refusal("A token cannot link a sign-in. Log in, and open the Profile page.")
        return Response(
            {"url": flow.begin(request._request, f"{reverse('console')}profile", linking=self.user)}
        )
