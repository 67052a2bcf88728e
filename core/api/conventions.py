"""What API views are built from."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework import serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from core import roles

WITHOUT_PUT = ["get", "post", "patch", "delete", "head", "options"]
LARGEST_ID = 2**63 - 1


class Guarded(APIView):
    """An API view that names the entitlements which its `reads` and `writes` need.

    An `@action` may override either.
    """

    reads = roles.ADMINISTER
    writes = roles.ADMINISTER

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def parsed(self, form: type[serializers.BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        """The request's body, or its query for a GET, as `form` validates it."""
        data = self.request.query_params.dict() if self.request.method in SAFE_METHODS else self.request.data
        serializer = form(data=data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def asked_host_id(self, query: type[serializers.BaseSerializer[Any]]) -> int | None:
        """The machine that the query's `host_id` names."""
        host = self.parsed(query).get("host")
        return host.pk if host else None

    def refuse_fields(self, *known: str) -> None:
        """Refuses a body with any other field. Routes of the first release ignore such a field instead."""
        if not isinstance(self.request.data, Mapping):
            raise serializers.ValidationError("The body must be a JSON object.")
        if unknown := [name for name in self.request.data if name not in known]:
            raise serializers.ValidationError({unknown[0][:100]: "This route has no such field."})


class AnyAcceptHeader(BaseContentNegotiation):
    """Ignores the Accept header, for a route that answers with a file and refuses in JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def row_by_id(model: type[Model], **options: Any) -> "serializers.PrimaryKeyRelatedField[Any]":
    """Finds the row that a route names, or refuses with 404.

    DRF's own would hand the database an id that is no number.
    """
    rows = model._default_manager.all()
    return serializers.PrimaryKeyRelatedField(queryset=rows, pk_field=serializers.IntegerField(), **options)


def id_filter(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=0, max_value=LARGEST_ID, **options)


def whole_list(form: type[serializers.BaseSerializer[Any]], items: Iterable[Any]) -> Response:
    """Answers with a whole list, in the shape of one page."""
    return Response({"results": form(items, many=True).data, "next": None})


def router() -> SimpleRouter:
    return SimpleRouter(trailing_slash=False)
