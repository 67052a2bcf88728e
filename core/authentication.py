"""Bearer tokens, for requests and for sockets."""

from django.contrib.auth.models import User
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed


class BearerAuthentication(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> tuple[User, object]:
        if not token.isascii():
            raise AuthenticationFailed("Invalid token.")
        found: tuple[User, object] = super().authenticate_credentials(token)
        return found
