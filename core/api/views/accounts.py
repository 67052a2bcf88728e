"""Routes for accounts, and for the state of the CLI."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import accounts, cli_program, roles
from core.api.clashes import refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded
from core.api.serializers import AccountSerializer, AccountStatusSerializer, CliStatusSerializer, HostQuery
from core.models import Account, Profile


class AccountViewSet(Guarded, viewsets.ModelViewSet[Account]):
    """Claude config folders, each with its own variables."""

    reads = roles.OPERATE
    http_method_names = WITHOUT_PUT
    queryset = Account.objects.select_related("host", "owner")
    serializer_class = AccountSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        """Only an admin, who looks after them, sees other people's private accounts."""
        if not self.user.has_perm(roles.ADMINISTER):
            queryset = queryset & accounts.usable_by(self.user)
        chosen = Profile.objects.filter(user=self.user, default_account=OuterRef("pk"))
        marked: QuerySet[Any, Any] = queryset.annotate(is_own_default=Exists(chosen))
        return marked

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Account]) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: serializers.BaseSerializer[Account]) -> None:
        account = serializer.instance or Account()
        fields = dict(serializer.validated_data)
        env = fields.pop("env", None)
        for name, value in fields.items():
            setattr(account, name, value)
        serializer.instance = accounts.save(actor=self.user, account=account, env=env)

    def perform_destroy(self, instance: Account) -> None:
        accounts.delete(actor=self.user, account=instance)

    @extend_schema(responses=AccountStatusSerializer)
    @action(detail=True)
    def status(self, request: Request, pk: str) -> Response:
        """Asks the CLI whether the account is logged in."""
        return Response(AccountStatusSerializer(accounts.status(self.get_object())).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="copy-shell-variables")
    def copy_shell_variables(self, request: Request, pk: str) -> Response:
        """Copies the gateway, cloud and API-key variables of the user's shell to the account."""
        account = accounts.copy_shell_variables(actor=self.user, account=self.get_object())
        return Response(AccountSerializer(account).data)


class CliStatusView(Guarded):
    reads = roles.WATCH

    @extend_schema(parameters=[HostQuery], responses=CliStatusSerializer)
    def get(self, request: Request) -> Response:
        """The Claude Code program that launches use."""
        return Response(CliStatusSerializer(cli_program.status(self.asked_host_id(HostQuery))).data)
