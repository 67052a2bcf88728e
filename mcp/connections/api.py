"""The routes by which a person connects to a server, and disconnects."""

from dataclasses import dataclass
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded, whole_list
from core.api.idempotency import idempotent
from mcp.connections import signing_in, store
from mcp.models import Connection, McpServer

MAX_ADDRESS = 16_000


@dataclass(frozen=True)
class Connectable:
    """A server, with the connections that one person may use."""

    server: McpServer
    own: Connection | None
    shared: Connection | None

    @property
    def obstacle(self) -> str | None:
        return store.obstacle(self.server)


class ConnectionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    server_slug = serializers.CharField()
    is_shared = serializers.BooleanField()
    connected_by = serializers.CharField()
    connected_at = serializers.DateTimeField()
    scope = serializers.CharField()
    expired_because = serializers.CharField(help_text="Empty while it works.")


class ConnectableSerializer(serializers.Serializer[Any]):
    server_id = serializers.IntegerField(source="server.pk")
    slug = serializers.CharField(source="server.slug")
    name = serializers.CharField(source="server.name")
    endpoint = serializers.CharField(source="server.endpoint")
    signs_in = serializers.BooleanField(source="server.signs_in", help_text="If not, connecting sets it.")
    obstacle = serializers.CharField(allow_null=True, help_text="Why nobody can connect to it.")
    own = ConnectionSerializer(allow_null=True)
    shared = ConnectionSerializer(allow_null=True)


class SignInQuestion(serializers.Serializer[Any]):
    server_id = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    is_shared = serializers.BooleanField(default=False, help_text="For everyone. It takes an admin.")


class SignInSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="Open it in a browser.")
    needs_paste = serializers.BooleanField(help_text="The browser will end at an address that does not load.")


class ConnectionQuestion(serializers.Serializer[Any]):
    address = serializers.CharField(max_length=MAX_ADDRESS, help_text="Where the sign-in sent the browser.")


class SignInsView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=SignInQuestion, responses=SignInSerializer)
    def post(self, request: Request) -> Response:
        """Begins a sign-in, in place of any that you had begun for this server."""
        self.refuse_fields("server_id", "is_shared")
        asked = self.parsed(SignInQuestion)
        server = generics.get_object_or_404(McpServer, pk=asked["server_id"])
        departure = signing_in.begin(
            actor=self.user, server=server, is_shared=asked["is_shared"], site=signing_in.site_of(request)
        )
        return Response(SignInSerializer(departure).data)


class ConnectionsView(Guarded, generics.GenericAPIView[Connection]):
    reads = writes = roles.OPERATE

    @extend_schema(responses=ConnectableSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The servers that you can connect to, each with your own connection and the shared one."""
        rows = store.live().filter(store.held_by(self.user) | store.held_by(None))
        held = {(row.server_id, row.is_shared): row for row in rows}
        found = [
            Connectable(server, held.get((server.pk, False)), held.get((server.pk, True)))
            for server in McpServer.objects.filter(enabled=True)
            if server.signs_in or signing_in.may_switch_on(self.user, server)
        ]
        return whole_list(ConnectableSerializer, found)

    @idempotent(atomic=False)
    @extend_schema(request=ConnectionQuestion, responses={201: ConnectionSerializer})
    def post(self, request: Request) -> Response:
        """Finishes a sign-in that you began."""
        self.refuse_fields("address")
        connection = signing_in.finish(actor=self.user, address=self.parsed(ConnectionQuestion)["address"])
        return Response(ConnectionSerializer(connection).data, status=201)


class ConnectionView(Guarded):
    writes = roles.OPERATE

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Disconnects, and has its tokens revoked. Any but your own takes an admin."""
        store.disconnect(actor=self.user, connection=generics.get_object_or_404(store.live(), pk=id))
        return Response(status=204)
