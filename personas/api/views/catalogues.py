"""What a persona can be given: skill packs, sub-agents and the CLI's capabilities."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from claude_code.launching.tunables import Dropped
from core import roles
from core.api.conventions import Guarded
from personas import catalogues, descriptor, fleet
from personas.api import serializers


class SkillPacksView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=serializers.SkillPacksSerializer)
    def get(self, request: Request) -> Response:
        """The enabled packs, and those on disk that are refused."""
        packs = [pack for pack in catalogues.skill_packs().values() if pack.enabled]
        broken = [pack for pack in packs if pack.problem and not pack.is_missing]
        answer = {
            "results": [pack for pack in packs if not pack.problem],
            "refused": [Dropped(pack.slug, pack.problem, kind="skill") for pack in broken],
        }
        return Response(serializers.SkillPacksSerializer(answer).data)


class AgentCatalogueView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=serializers.SubAgentsSerializer)
    def get(self, request: Request) -> Response:
        """The agent files, then every eligible persona as it is now.

        A persona is named `persona:<id>`. One with no prompt or no model is listed under `refused`.
        """
        offered, refused = fleet.catalogue()
        return Response(serializers.SubAgentsSerializer({"results": offered, "refused": refused}).data)


class CapabilityView(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(responses=serializers.CapabilitySerializer)
    def get(self, request: Request) -> Response:
        """The CLI's commands and tunables, each marked with whether the installed version has it."""
        return Response(serializers.CapabilitySerializer(descriptor.served()).data)
