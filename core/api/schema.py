"""Additions to the generated OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ErrorSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()
    code = serializers.CharField()


class SchemaWithErrors(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer(), "response").ref
            refusal = {"description": "A refusal.", "content": {"application/json": {"schema": error}}}
            operation["responses"].setdefault("default", refusal)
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
