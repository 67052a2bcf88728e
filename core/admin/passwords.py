"""The form with which an admin resets a user's password."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.template.defaultfilters import pluralize
from unfold.forms import AdminPasswordChangeForm
from unfold.widgets import UnfoldBooleanWidget

END_TOKENS = "end_tokens"


class PasswordResetForm(AdminPasswordChangeForm):
    """Sets a new password, and offers to end the user's API tokens if they have any."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        if names := list(user.api_tokens.values_list("name", flat=True)):
            self.token_names = ", ".join(names)
            self.fields[END_TOKENS] = forms.BooleanField(
                label=f"Also end this user's {len(names)} API token{pluralize(names)}",
                required=False,
                initial=True,
                widget=UnfoldBooleanWidget,
            )
