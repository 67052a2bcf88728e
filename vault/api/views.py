"""Routes for vault entries and integrations."""

from typing import Any

from django.db.models import QuerySet
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded, whole_list
from vault import entries
from vault.api import serializers
from vault.integrations import health, providers, services
from vault.models import Integration, VaultEntry


@method_decorator(never_cache, name="dispatch")
@extend_schema_view(list=extend_schema(parameters=[serializers.VaultQuery]))
class VaultViewSet(Guarded, viewsets.ReadOnlyModelViewSet[VaultEntry]):
    """Vault entries. Only `reveal` gives a secret."""

    reads = writes = roles.OPERATE
    queryset = VaultEntry.objects.all()
    serializer_class = serializers.VaultEntrySerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        if self.action != "list":
            return queryset
        query = self.parsed(serializers.VaultQuery)
        return entries.matching(query.pop("q")).filter(**query)

    def _save(self, entry_id: int | None) -> Any:
        fields = self.parsed(serializers.EntryWriteSerializer, partial=entry_id is not None)
        secret = entries.typed_secret(
            fields.pop("secret", ""),
            generate=fields.pop("generate", False),
            length=fields.pop("length", None),
        )
        entry = entries.save(actor=self.user, entry_id=entry_id, secret=secret, **fields)
        return serializers.VaultEntrySerializer(entry).data

    @extend_schema(
        request=serializers.EntryWriteSerializer, responses={201: serializers.VaultEntrySerializer}
    )
    def create(self, request: Request) -> Response:
        return Response(self._save(None), status=201)

    @extend_schema(request=serializers.EntryWriteSerializer)
    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        return Response(self._save(self.get_object().pk))

    def destroy(self, request: Request, pk: str) -> Response:
        entries.delete(actor=self.user, entry=self.get_object())
        return Response(status=204)

    @extend_schema(request=None, responses=serializers.SecretSerializer)
    @action(detail=True, methods=["post"])
    def reveal(self, request: Request, pk: str) -> Response:
        """The secret. Each reveal is stamped on the entry and audited."""
        return Response({"secret": entries.reveal(actor=self.user, entry=self.get_object())})

    @extend_schema(responses=serializers.ReplacedSecretSerializer(many=True))
    @action(detail=True)
    def replaced(self, request: Request, pk: str) -> Response:
        """When each of the entry's earlier secrets was replaced, and by whom. The latest is first."""
        return whole_list(serializers.ReplacedSecretSerializer, self.get_object().replaced_secrets.all())

    @extend_schema(request=serializers.RestoreSecretSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Brings back an earlier secret. The present one joins the replaced ones.

        Without `replaced_id`, it takes the latest.
        """
        fields = self.parsed(serializers.RestoreSecretSerializer)
        entry = entries.restore(actor=self.user, entry_id=self.get_object().pk, **fields)
        return Response(serializers.VaultEntrySerializer(entry).data)


@method_decorator(never_cache, name="dispatch")
class IntegrationViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Integration]):
    """Credentials for outside services."""

    queryset = Integration.objects.all()
    serializer_class = serializers.IntegrationSerializer

    def _save(self, integration_id: int | None) -> Any:
        fields = self.parsed(serializers.IntegrationWriteSerializer, partial=integration_id is not None)
        return serializers.IntegrationSerializer(
            services.save(actor=self.user, integration_id=integration_id, **fields)
        ).data

    @extend_schema(
        request=serializers.IntegrationWriteSerializer, responses={201: serializers.IntegrationSerializer}
    )
    def create(self, request: Request) -> Response:
        return Response(self._save(None), status=201)

    @extend_schema(request=serializers.IntegrationWriteSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        return Response(self._save(self.get_object().pk))

    def destroy(self, request: Request, pk: str) -> Response:
        services.delete(actor=self.user, integration=self.get_object())
        return Response(status=204)

    @extend_schema(responses=serializers.ProviderSerializer(many=True))
    @action(detail=False)
    def providers(self, request: Request) -> Response:
        """The descriptor of each kind of integration."""
        return whole_list(serializers.ProviderSerializer, providers.BY_TYPE.values())

    @extend_schema(request=None, responses=serializers.SecretsSerializer)
    @action(detail=True, methods=["post"])
    def reveal(self, request: Request, pk: str) -> Response:
        """The secrets. The audit log names the fields."""
        return Response({"secrets": services.reveal(actor=self.user, integration=self.get_object())})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def probe(self, request: Request, pk: str) -> Response:
        """Tries the credentials against the service, and stores the outcome.

        It makes one harmless call, and never follows a redirect.
        """
        return Response(
            serializers.IntegrationSerializer(
                health.check(actor=self.user, integration=self.get_object())
            ).data
        )
