"""Routes for hosts."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import installing, roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded, whole_list
from core.api.idempotency import idempotent
from core.models import Host
from hosts import checks, links, losing, services
from hosts.api.serializers import GRANTS, HostCheckSerializer, HostSerializer
from vault import grants

FIELDS = ("name", "command", *GRANTS)


class HostViewSet(Guarded, viewsets.ModelViewSet[Host]):
    """Other machines that run agents. The server connects to a new one, and installs its code if need be."""

    reads = roles.OPERATE
    http_method_names = WITHOUT_PUT
    queryset = Host.objects.exclude(phase=Host.Phase.GONE).prefetch_related(*GRANTS)
    serializer_class = HostSerializer

    @idempotent(atomic=True)
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Adds a host. It answers at once with the `state` `offline`, while the server connects."""
        self.refuse_fields(*FIELDS)
        return super().create(request, *args, **kwargs)

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(*FIELDS, LOADED)
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Host]) -> None:
        self.perform_update(serializer)

    @transaction.atomic
    def perform_update(self, serializer: serializers.BaseSerializer[Host]) -> None:
        host, fields = serializer.instance or Host(), dict(serializer.validated_data)
        granted = {name: fields.pop(name) for name in GRANTS if name in fields}
        for name, value in fields.items():
            setattr(host, name, value)
        grants.replace(actor=self.user, grantee=services.save(actor=self.user, host=host), **granted)
        serializer.instance = self.get_queryset().get(pk=host.pk)

    def perform_destroy(self, instance: Host) -> None:
        services.delete(actor=self.user, host=instance)

    @extend_schema(responses=HostCheckSerializer(many=True))
    @action(detail=True, reads=roles.ADMINISTER)
    def checks(self, request: Request, pk: str) -> Response:
        """Checks the host as `commander doctor` does, and names what is missing."""
        return whole_list(HostCheckSerializer, list(checks.of_host(self.get_object())))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def install(self, request: Request, pk: str) -> Response:
        """Copies the server's code there again. It answers when that is done, which may take minutes."""
        self.refuse_fields()
        installing.install(self.get_object(), self.user)
        links.wake(int(pk))
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def lose(self, request: Request, pk: str) -> Response:
        """Declares that an offline host will not return, which ends its sessions."""
        self.refuse_fields()
        losing.declare_lost(actor=self.user, host=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Has the server try an offline or lost host now."""
        self.refuse_fields()
        services.retry(actor=self.user, host=self.get_object())
        return self.retrieve(request)
