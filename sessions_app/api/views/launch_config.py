"""The routes that preview a session's MCP servers and its Claude Code settings."""

# The spec's own names are camelCase.
# ruff: noqa: N815

from pathlib import Path
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from claude_code.launching import mcp as cli
from core import nodes, roles
from core.api.conventions import Guarded
from mcp import policy
from personas import recipe
from personas.api.serializers import strings
from sessions_app.api.serializers.receipts import LaunchConfigQuestion, LaunchConfigSerializer
from sessions_app.launch import previews
from sessions_app.models import Session


class McpGrantSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    tools = strings(allow_null=True, help_text="Null is every tool.")
    require_approval = serializers.BooleanField()
    approval_reason = serializers.CharField()


class McpLaunchConfigSerializer(serializers.Serializer[Any]):
    configPath = serializers.CharField(allow_null=True, help_text="Written only by a launch.")
    allowedTools = strings(help_text="Those that run without a prompt.")
    strictMcpConfig = serializers.BooleanField()
    blocksDangerousSkip = serializers.BooleanField()
    servers = McpGrantSerializer(many=True)
    warnings = strings()


class McpLaunchConfigView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=None, responses=McpLaunchConfigSerializer)
    def post(self, request: Request, id: int) -> Response:
        """What the persona's bindings would add to the next launch. Nothing is written or minted."""
        session = generics.get_object_or_404(Session, pk=id)
        access = policy.connected(policy.of(session.persona, session.host_id), session.owner)
        path = Path(
            nodes.of(session.project.host_id).launches.runtime_folder(str(session.next_launch_id)),
            cli.CONFIG_FILE,
        )
        preview = {
            "configPath": str(path) if access.is_strict else None,
            "allowedTools": cli.allowed_tools([grant.limits for grant in access.grants]),
            "strictMcpConfig": access.is_strict,
            "blocksDangerousSkip": bool(access.asking),
            "servers": access.grants,
            "warnings": [*recipe.reported(access.dropped).warnings, *access.warnings],
        }
        return Response(McpLaunchConfigSerializer(preview).data)


class LaunchConfigView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=LaunchConfigQuestion, responses=LaunchConfigSerializer)
    def post(self, request: Request, id: int) -> Response:
        """What the four layers and the fleet would add to a new launch. Nothing is written."""
        session = generics.get_object_or_404(Session, pk=id)
        session.cc_config = self.parsed(LaunchConfigQuestion).get("config", session.cc_config)
        return Response(LaunchConfigSerializer(previews.launch_config(session)).data)
