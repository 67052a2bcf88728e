"""What Commander knows of a person, beside their user row."""

from django.conf import settings
from django.db import models

from core.models.accounts import Account
from core.models.fields import SealedField


class Profile(models.Model):
    """Who a person is to git and to their forge, and the account that they launch on. All is optional."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="profile"
    )
    git_name = models.CharField(max_length=200, blank=True)
    git_email = models.CharField(max_length=254, blank=True)
    forge_url = models.CharField(max_length=300, blank=True, help_text="The only site that gets the token.")
    forge_token_enc = SealedField(blank=True, editable=False)
    default_account = models.ForeignKey(
        Account, models.SET_NULL, null=True, blank=True, related_name="default_of"
    )

    class Meta:
        db_table = "profiles"

    def __str__(self) -> str:
        return self.user.get_username()


class SignOn(models.Model):
    """Ties a user to one subject of one OpenID provider. Nothing else says who has signed in."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sign_ons")
    issuer = models.CharField(max_length=300)
    subject = models.CharField(max_length=255)
    refresh_token_enc = SealedField(blank=True, editable=False)
    confirmed_at = models.DateTimeField(help_text="When the provider last said who this is.")
    admitted_until = models.DateTimeField(
        null=True, blank=True, help_text="`commander admit` has made them an admin, whatever their groups."
    )

    class Meta:
        db_table = "sign_ons"
        verbose_name = "sign-on"
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_a_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_a_user"),
        ]

    def __str__(self) -> str:
        return f"{self.user} at {self.issuer}"
