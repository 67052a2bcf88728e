"""Routes for a persona's and an account's layer of Claude Code settings."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.models import Account
from personas import layers, registry
from personas.api import serializers
from personas.models import Persona


class PersonaLayerView(Guarded):
    reads = roles.WATCH

    def owner(self) -> Persona | Account:
        return registry.get(self.kwargs["id"])

    @extend_schema(responses=serializers.LayerSerializer)
    def get(self, request: Request, **path: Any) -> Response:
        """One layer of Claude Code settings."""
        return Response(serializers.LayerSerializer(layers.stored(self.owner())).data)

    @extend_schema(request=serializers.LayerChangeSerializer, responses=serializers.LayerSerializer)
    def put(self, request: Request, **path: Any) -> Response:
        """Replaces the layer. Values that do not count come back in `dropped`."""
        owner, asked = self.owner(), self.parsed(serializers.LayerChangeSerializer)
        expected = asked.get("expected_updated_at", layers.Unchecked)
        saved = layers.save(actor=self.user, owner=owner, config=asked["config"], expected=expected)
        return Response(serializers.LayerSerializer(saved).data)


class AccountLayerView(PersonaLayerView):
    reads = roles.OPERATE

    def owner(self) -> Account:
        return generics.get_object_or_404(Account, pk=self.kwargs["id"])
