"""The framework's defaults for every route: entitlements, parsing and pages."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import JSONParser
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.json import strict_constant

from core import json_limits, roles


class Entitled(BasePermission):
    """Admits users who have the entitlement that a view names. A view that names none is for admins."""

    message = "Your role does not allow this. An admin can change it."

    @staticmethod
    def needed(method: str | None, view: object) -> str:
        return getattr(view, "reads" if method in SAFE_METHODS else "writes", roles.ADMINISTER)

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.has_perm(self.needed(request.method, view))


class Member(BasePermission):
    """Admits any user with a role, to another library's view, which names no entitlement."""

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.has_perm(roles.WATCH)


class BoundedJSONParser(JSONParser):
    """Measures a body before it parses it."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            text = stream.read().decode((parser_context or {}).get("encoding", "utf-8"))
            return json_limits.loads(text, parse_constant=strict_constant)
        except json_limits.TooComplex as error:
            raise ParseError(str(error)) from None
        except (ValueError, LookupError) as error:
            raise ParseError(f"JSON parse error - {error}") from None


class Pages(LimitOffsetPagination):
    default_limit = 200
    max_limit = 1000

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": link},
        }
