"""Bearer tokens, for requests and for sockets."""

from typing import Any

from django.contrib.auth.models import User
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied

from core.models import ApiToken


def scope_of(secret: object) -> str:
    """The scope of the token behind `request.auth`. It is empty for a login, and for an ordinary token."""
    token: ApiToken | None = getattr(secret, "api_token", None)
    return token.scope if token else ""


class BearerAuthentication(TokenAuthentication):
    def authenticate(self, request: Any) -> tuple[User, object] | None:
        """Refuses a token that has a scope everywhere but in a view with that `token_scope`."""
        found: tuple[User, object] | None = super().authenticate(request)
        if found and (scope := scope_of(found[1])):
            view = getattr(request, "parser_context", {}).get("view")
            if getattr(view, "token_scope", "") != scope:
                raise PermissionDenied(f"This token reads the {scope} and nothing else.")
        return found

    def authenticate_credentials(self, token: bytes) -> tuple[User, object]:
        if not token.isascii():
            raise AuthenticationFailed("Invalid token.")
        found: tuple[User, object] = super().authenticate_credentials(token)
        return found
