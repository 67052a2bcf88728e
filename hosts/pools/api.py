"""Routes for pools."""

from typing import Any

from django.db import transaction
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded
from core.api.idempotency import idempotent
from core.models import Pool
from hosts.api.serializers import GRANTS, GranteeSerializer
from hosts.pools import services
from vault import grants


class PoolSerializer(GranteeSerializer):
    size = serializers.IntegerField(read_only=True, help_text="How many hosts it has.")
    command = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        help_text="The engine's client with its options, if not the plain one. Only admins are shown it.",
    )
    reachable = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="What agents may reach besides the public web, such as `10.0.4.0/24` or `db:5432`.",
    )

    class Meta:
        model = Pool
        fields = ["id", *services.FIELDS, *GRANTS, "size", "problem", "created_at"]


class PoolViewSet(Guarded, viewsets.ModelViewSet[Pool]):
    """Pools, each of which makes a container or a pod for every worktree that is launched in it."""

    reads = roles.OPERATE
    http_method_names = WITHOUT_PUT
    queryset = services.with_sizes().prefetch_related(*GRANTS)
    serializer_class = PoolSerializer

    @idempotent(atomic=True)
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(*services.FIELDS, *GRANTS)
        return super().create(request, *args, **kwargs)

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(*services.FIELDS, *GRANTS, LOADED)
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Pool]) -> None:
        self.perform_update(serializer)

    @transaction.atomic
    def perform_update(self, serializer: serializers.BaseSerializer[Pool]) -> None:
        pool, fields = serializer.instance or Pool(), dict(serializer.validated_data)
        granted = {name: fields.pop(name) for name in GRANTS if name in fields}
        for name, value in fields.items():
            setattr(pool, name, value)
        grants.replace(actor=self.user, grantee=services.save(actor=self.user, pool=pool), **granted)
        serializer.instance = self.get_queryset().get(pk=pool.pk)

    def perform_destroy(self, instance: Pool) -> None:
        services.delete(actor=self.user, pool=instance)
