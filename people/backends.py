"""The login backend of those who give no password."""

from typing import Any

from django.contrib.auth.backends import ModelBackend

WITHOUT_PASSWORD = "people.backends.PasswordlessBackend"


class PasswordlessBackend(ModelBackend):
    """Gives users their entitlements, and takes no password. Its logins last when passwords are off."""

    def authenticate(self, request: Any, username: Any = None, password: Any = None, **other: Any) -> None:
        return None
