"""Routes for pools."""

from typing import Any

from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded
from core.api.idempotency import idempotent
from core.models import Pool
from hosts.pools import services


class PoolSerializer(serializers.ModelSerializer[Pool]):
    size = serializers.IntegerField(read_only=True, help_text="How many hosts it has.")
    command = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        help_text="The engine's client with its options, if not the plain one. Only admins are shown it.",
    )

    class Meta:
        model = Pool
        fields = ["id", *services.FIELDS, "size", "problem", "created_at"]

    def to_representation(self, pool: Pool) -> dict[str, Any]:
        is_admin = self.context["request"].user.has_perm(roles.ADMINISTER)
        return super().to_representation(pool) | ({} if is_admin else {"command": []})


class PoolViewSet(Guarded, viewsets.ModelViewSet[Pool]):
    """Pools, each of which makes a container or a pod for every worktree that is launched in it."""

    reads = roles.OPERATE
    http_method_names = WITHOUT_PUT
    queryset = services.with_sizes()
    serializer_class = PoolSerializer

    @idempotent(atomic=True)
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(*services.FIELDS)
        return super().create(request, *args, **kwargs)

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(*services.FIELDS, LOADED)
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Pool]) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: serializers.BaseSerializer[Pool]) -> None:
        pool = serializer.instance or Pool()
        for name, value in serializer.validated_data.items():
            setattr(pool, name, value)
        serializer.instance = services.with_sizes().get(pk=services.save(actor=self.user, pool=pool).pk)

    def perform_destroy(self, instance: Pool) -> None:
        services.delete(actor=self.user, pool=instance)
