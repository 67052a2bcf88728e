"""The bodies of the routes about the caller."""

from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core import roles
from core.api.conventions import row_by_id
from core.models import Account, Profile
from forges import personal
from people.profiles import MAX_TOKEN


class SignOnSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Of the provider.")
    is_linked = serializers.BooleanField()
    sets_role = serializers.BooleanField(help_text="A linked person's role follows their groups.")


class MeSerializer(serializers.ModelSerializer[Profile]):
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.SerializerMethodField()
    forge_token = serializers.CharField(
        write_only=True,
        required=False,
        allow_blank=True,
        max_length=MAX_TOKEN,
        help_text="It is never read back. Empty removes it.",
    )
    has_forge_token = serializers.SerializerMethodField()
    default_account_id = row_by_id(Account, source="default_account", required=False, allow_null=True)
    forges = serializers.SerializerMethodField(help_text="The addresses of those that have an integration.")
    sign_on = serializers.SerializerMethodField(help_text="Null if there is no single sign-on.")

    WRITABLE = ("git_name", "git_email", "forge_url", "forge_token", "default_account_id")

    class Meta:
        model = Profile
        fields = [
            *("username", "role", "git_name", "git_email", "forge_url", "forge_token", "has_forge_token"),
            *("default_account_id", "forges", "sign_on"),
        ]

    @extend_schema_field(serializers.ChoiceField(roles.ROLES))
    def get_role(self, profile: Profile) -> str | None:
        return roles.role_of(profile.user)

    def get_has_forge_token(self, profile: Profile) -> bool:
        return bool(profile.forge_token_enc)

    def get_forges(self, profile: Profile) -> list[str]:
        known = personal.integrations() if profile.user.has_perm(roles.OPERATE) else []
        return sorted(set(map(personal.site_of, known)))

    @extend_schema_field(SignOnSerializer(allow_null=True))
    def get_sign_on(self, profile: Profile) -> dict[str, Any] | None:
        if (provider := settings.OIDC) is None:
            return None
        is_linked = profile.user.sign_ons.filter(issuer=provider.issuer).exists()
        return {"name": provider.name, "is_linked": is_linked, "sets_role": bool(provider.groups)}


class LinkSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="The provider's page. Open it in the same browser.")
