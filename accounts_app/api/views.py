from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts_app import login_terminal, moving, quota, sharing
from accounts_app.api import serializers
from accounts_app.models import Vitals
from core import accounts, roles
from core.api.conventions import Guarded, whole_list
from core.api.serializers import HostQuery
from core.models import Account
from sessions_app.api.serializers.sessions import SessionSerializer
from sessions_app.api.views.sessions import described
from sessions_app.models import Session


class QuotaView(Guarded, GenericAPIView[Any]):
    reads = roles.ANALYSE

    @extend_schema(responses=serializers.QuotaSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each account's five-hour and seven-day quota."""
        return whole_list(serializers.QuotaSerializer, map(quota.of, accounts.usable_by(self.user)))


class SessionQuotaView(Guarded):
    reads = roles.ANALYSE

    @extend_schema(responses=serializers.SessionQuotaSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """How full the session's context is, and the quota of the account that it runs on."""
        session = get_object_or_404(Session, pk=session_id)
        account = accounts.usable_by(self.user).filter(pk=session.resolved_account_id or 0).first()
        account = None if session.provider_override else account
        context = Vitals.objects.filter(session=session, context_tokens__gt=0, context_size__gt=0).first()
        answer = {"context": context, "account": quota.of(account) if account else None}
        return Response(serializers.SessionQuotaSerializer(answer).data)


class MoveView(Guarded):
    writes = roles.REJOIN

    @extend_schema(request=serializers.MoveSerializer, responses=SessionSerializer)
    def post(self, request: Request, session_id: int) -> Response:
        """Continues the session on another account, with its conversation, persona, folder and queue."""
        session = get_object_or_404(Session, pk=session_id)
        moving.move(actor=self.user, session_id=session.pk, **self.parsed(serializers.MoveSerializer))
        return described(self.user, session.pk)


class ShareableView(Guarded):
    @extend_schema(parameters=[HostQuery], responses=serializers.SharingSerializer)
    def get(self, request: Request) -> Response:
        """What the default account, or a host's first, has that another there could share."""
        return Response({"names": sharing.offered(self.asked_host_id(HostQuery))})


class ShareView(Guarded):
    @extend_schema(request=serializers.SharingSerializer, responses=serializers.SharingSerializer)
    def post(self, request: Request, account_id: int) -> Response:
        """Shares these of the default account's files, never its credentials. Answers those that were new."""
        account, asked = get_object_or_404(Account, pk=account_id), self.parsed(serializers.SharingSerializer)
        return Response({"names": sharing.share(actor=self.user, account=account, **asked)})


class LoginView(Guarded):
    """Operators may, since they can type /login in any session."""

    reads = writes = roles.OPERATE

    @property
    def account(self) -> Account:
        account = get_object_or_404(Account, pk=self.kwargs["account_id"])
        accounts.require_usable(account, self.user)
        return account

    @extend_schema(responses=serializers.LoginTerminalSerializer)
    def get(self, request: Request, account_id: int) -> Response:
        """The login terminal's screen, and the link on it."""
        return Response(serializers.LoginTerminalSerializer(login_terminal.look(self.account)).data)

    @extend_schema(request=None, responses=serializers.LoginTerminalSerializer)
    def post(self, request: Request, account_id: int) -> Response:
        """Opens a terminal that runs `claude auth login` for the account."""
        login_terminal.start(actor=self.user, account=self.account)
        return self.get(request, account_id)

    @extend_schema(request=serializers.LoginLineSerializer, responses={204: None})
    def patch(self, request: Request, account_id: int) -> Response:
        """Types one line into it: the code from the page at the link."""
        login_terminal.type_line(self.account, **self.parsed(serializers.LoginLineSerializer))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, account_id: int) -> Response:
        """Closes it."""
        login_terminal.close(self.account)
        return Response(status=204)
