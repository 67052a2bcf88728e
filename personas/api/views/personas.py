"""Routes for personas."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.fulltext.tags import HasTag
from personas import bindings, factory, registry
from personas.api import serializers
from personas.models import Persona


def described(persona: Persona, status: int = 200) -> Response:
    return Response(serializers.PersonaSerializer(persona).data, status=status)


@extend_schema_view(list=extend_schema(parameters=[serializers.PersonaQuery]))
class PersonaViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Persona]):
    """Launch recipes, in the launcher's order."""

    reads = roles.WATCH
    queryset = Persona.objects.all()
    serializer_class = serializers.PersonaSerializer

    def get_object(self) -> Persona:
        return registry.get(self.kwargs["pk"])

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        wanted = self.parsed(serializers.PersonaQuery)
        if tag := wanted.pop("skill_tag", None):
            queryset = queryset.filter(HasTag("skill_tags", tag))
        return queryset.filter(**wanted)

    @extend_schema(request=serializers.NewPersonaSerializer, responses={201: serializers.PersonaSerializer})
    def create(self, request: Request) -> Response:
        values = self.parsed(serializers.NewPersonaSerializer)
        persona_id, note = values.pop("id"), values.pop("note", "")
        return described(
            registry.create(actor=self.user, persona_id=persona_id, values=values, note=note), 201
        )

    @extend_schema(request=serializers.PersonaPatchSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """A changed prompt becomes a new version, with `note`."""
        values = self.parsed(serializers.PersonaPatchSerializer, partial=True)
        how = {name: values.pop(name) for name in ("note", "expected_updated_at") if name in values}
        return described(registry.change(actor=self.user, persona_id=pk, values=values, **how))

    def destroy(self, request: Request, pk: str) -> Response:
        """Its sessions stay readable. A builtin can only be disabled or reset."""
        registry.delete(actor=self.user, persona_id=pk)
        return Response(status=204)

    @extend_schema(request=serializers.CloneSerializer, responses={201: serializers.PersonaSerializer})
    @action(detail=True, methods=["post"])
    def clone(self, request: Request, pk: str) -> Response:
        """A local copy, with the same skills, fleet and settings."""
        return described(
            registry.clone(actor=self.user, persona_id=pk, **self.parsed(serializers.CloneSerializer)), 201
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def reset(self, request: Request, pk: str) -> Response:
        """Makes a builtin what the factory ships. Its history stays."""
        return described(factory.reset(actor=self.user, persona_id=pk))

    @extend_schema(responses=serializers.PromptVersionSerializer(many=True))
    @action(detail=True, url_path="prompt-history")
    def prompt_history(self, request: Request, pk: str) -> Response:
        """Every version, newest first."""
        page: Any = self.paginate_queryset(self.get_object().history.all())  # type: ignore[arg-type]
        return self.get_paginated_response(serializers.PromptVersionSerializer(page, many=True).data)

    @extend_schema(request=serializers.RevertSerializer)
    @action(detail=True, methods=["post"], url_path="prompt-revert")
    def prompt_revert(self, request: Request, pk: str) -> Response:
        """Submits an old prompt as a new version."""
        return described(
            registry.revert(actor=self.user, persona_id=pk, **self.parsed(serializers.RevertSerializer))
        )

    @extend_schema(request=serializers.BoundSkillsSerializer, responses=serializers.BoundSkillsSerializer)
    @action(detail=True, methods=["get", "put"])
    def skills(self, request: Request, pk: str) -> Response:
        """The bound skill packs. A PUT replaces them all."""
        persona = self.get_object()
        if request.method == "PUT":
            values = self.parsed(serializers.BoundSkillsSerializer)
            bindings.require_known_packs(persona, values["skill_packs"])
            registry.change(actor=self.user, persona_id=pk, values=values)
        return Response({"skill_packs": bindings.read_skills(persona)})

    @extend_schema(request=serializers.BoundFleetSerializer, responses=serializers.BoundFleetSerializer)
    @action(detail=True, methods=["get", "put"], url_path="cc-agents")
    def cc_agents(self, request: Request, pk: str) -> Response:
        """The fleet. A PUT replaces it all."""
        persona = self.get_object()
        if request.method == "PUT":
            agents = bindings.with_known_agents(
                persona, self.parsed(serializers.BoundFleetSerializer)["agents"]
            )
            registry.change(actor=self.user, persona_id=pk, values={"agents": agents})
        return Response({"agents": bindings.read_fleet(persona)})
