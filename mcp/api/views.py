from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded, whole_list
from mcp import bindings, exporting, importing, listing, servers
from mcp.api.serializers import (
    McpBindingsSerializer,
    McpFileSerializer,
    McpImportedSerializer,
    McpServerSerializer,
    McpServerWriteSerializer,
)
from mcp.models import McpServer
from personas import registry
from personas.governance import subscriptions
from personas.governance.api.serializers import FreshnessSerializer


class McpCatalogueSerializer(serializers.Serializer[Any]):
    results = McpServerSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    freshness = FreshnessSerializer()


def described(server: McpServer, status: int = 200) -> Response:
    return Response(McpServerSerializer(server).data, status=status)


class CatalogueView(Guarded):
    reads = roles.OPERATE

    @extend_schema(responses=McpCatalogueSerializer)
    def get(self, request: Request) -> Response:
        """Entitlements and local servers, and how fresh the entitlements are."""
        found = {"results": McpServer.objects.all(), "next": None, "freshness": subscriptions.freshness()}
        return Response(McpCatalogueSerializer(found).data)


class TestView(Guarded):
    @extend_schema(request=None, responses=McpServerSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Connects and lists its tools. `problem` says why that failed."""
        return described(listing.check(actor=self.user, server=servers.named(slug)))


class RegisterView(Guarded):
    @extend_schema(request=McpServerWriteSerializer, responses={201: McpServerSerializer})
    def post(self, request: Request) -> Response:
        """Registers a server. An inline secret is refused."""
        fields = self.parsed(McpServerWriteSerializer)
        return described(servers.save(actor=self.user, server_id=None, **fields), 201)


class LocalServerView(Guarded):
    @extend_schema(request=McpServerWriteSerializer, responses=McpServerSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Changes the fields that you send."""
        fields = self.parsed(McpServerWriteSerializer, partial=True)
        return described(
            servers.save(actor=self.user, server_id=servers.named(slug, local=True).pk, **fields)
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Its bindings stay, and each launch warns of them."""
        servers.delete(actor=self.user, server_id=servers.named(slug, local=True).pk)
        return Response(status=204)


class ImportView(Guarded):
    @extend_schema(request=McpFileSerializer, responses=McpImportedSerializer(many=True))
    def post(self, request: Request) -> Response:
        """The body is a .mcp.json. Its inline secrets move to the vault."""
        outcomes = importing.run(actor=self.user, document=importing.parse(request.body))
        return whole_list(McpImportedSerializer, outcomes)


class ExportView(Guarded):
    @extend_schema(responses=McpFileSerializer)
    def get(self, request: Request) -> Response:
        """The local servers as a .mcp.json. It names their secrets, and holds none."""
        return Response(exporting.document())


class BindingsView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=McpBindingsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The MCP servers that a persona has, and the tools that it may use of each."""
        return Response({"bindings": bindings.read(registry.get(id))})

    @extend_schema(request=McpBindingsSerializer, responses=McpBindingsSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Replaces them all."""
        persona = registry.get(id)
        entries = self.parsed(McpBindingsSerializer)["bindings"]
        bindings.replace(actor=self.user, persona=persona, entries=entries)
        return self.get(request, id)
