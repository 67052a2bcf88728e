"""Additions to the generated OpenAPI schema."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import get_doc, get_view_model
from rest_framework import serializers
from rest_framework.permissions import AllowAny

from core import roles
from core.api.policies import Entitled

STANDARD_ACTIONS = {
    "create": "Adds a new {}.",
    "retrieve": "One {}.",
    "partial_update": "Changes the fields that you send.",
    "destroy": "Deletes the {}.",
}


class ErrorSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()
    code = serializers.CharField()


class RouteSchema(AutoSchema):
    """Describes a route, with the least role that may call it and the shape of a refusal."""

    def get_description(self) -> str:  # type: ignore[override]  # as drf-spectacular declares it
        """A viewset's docstring describes its list. Its other standard actions get a standard sentence."""
        action = getattr(self.view, "action", "")
        if action in STANDARD_ACTIONS and not get_doc(getattr(self.view, action)):
            return STANDARD_ACTIONS[action].format(self._row_name())
        return super().get_description()

    def _row_name(self) -> str:
        model = get_view_model(self.view, emit_warnings=False)  # type: ignore[no-untyped-call]
        return str(model._meta.verbose_name) if model else "entry"

    def _least_role(self) -> str:
        checks: Sequence[Any] = self.view.permission_classes
        if all(check is AllowAny for check in checks):
            return "anyone"
        if Entitled not in checks:
            return roles.least_with(checks[0].least_entitlement)
        return roles.least_with(Entitled.needed(self.method, self.view))

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer(), "response").ref
            refusal = {"description": "A refusal.", "content": {"application/json": {"schema": error}}}
            operation["responses"].setdefault("default", refusal)
            operation["x-least-role"] = self._least_role()
        return operation


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "core.authentication.BearerAuthentication"
    name = "bearer"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def require_response_fields(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """Marks every field of an answer as required, even one that a request may leave out.

    Overrides are exempt.
    """
    for name, component in result["components"].get("schemas", {}).items():
        if "properties" in component and not name.endswith(("Request", "Overrides")):
            component["required"] = sorted(component["properties"])
    return result
