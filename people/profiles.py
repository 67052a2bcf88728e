"""Changes a person's own git identity, forge token and default account."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from core import accounts, audit, changes, people, roles, sealing
from core.models import Profile
from forges import personal

MAX_TOKEN = 1000


@sensitive_variables()
@transaction.atomic
def change(*, actor: audit.Actor, user: User, forge_token: str | None = None, **fields: Any) -> Profile:
    """Sets the named fields. An empty `forge_token` removes it, and so does an empty `forge_url`."""
    Profile.objects.get_or_create(user=user)
    profile = Profile.objects.select_for_update().get(user=user)
    earlier_site = profile.forge_url
    for name, value in fields.items():
        setattr(profile, name, value)
    if account := fields.get("default_account"):
        roles.require(actor, roles.OPERATE, "choose an account")
        accounts.require_usable(account, user)
    _check_identity(profile)
    if "forge_url" in fields:
        profile.forge_url = _site(profile.forge_url)
    _set_token(profile, forge_token, earlier_site)
    profile.full_clean()
    profile.save()
    named = sorted([*fields, *([] if forge_token is None else ["forge_token"])])
    audit.record(
        actor, "profile.change", user, fields=named, git_email=profile.git_email, forge=profile.forge_url
    )
    changes.announce(people.TOPIC, accounts.TOPIC)
    return profile


def _check_identity(profile: Profile) -> None:
    """Refuses what git would change or reject."""
    name, email = profile.git_name, profile.git_email
    if name and (re.search(r"[<>\x00-\x1f\x7f-\x9f\u2028\u2029]", name) or not re.search(r"[^\W_]", name)):
        raise ValidationError({"git_name": "Give a name on one line, with a letter and with no < or >."})
    try:
        if email:
            validate_email(email.replace("[bot]@", "@"))  # as GitHub's apps have
    except ValidationError:
        raise ValidationError({"git_email": "Give an email address, such as ada@example.com."}) from None
    if re.search(r'[<>"]', email):
        raise ValidationError({"git_email": 'git cannot keep an address with <, > or ".'})


def _site(url: str) -> str:
    if not url:
        return ""
    try:
        site = personal.site(url)
    except ValueError:
        site = ""
    if not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w.~/-]*)?", site, re.ASCII):
        raise ValidationError({"forge_url": "Give the forge's address, such as https://github.com."})
    # With a wrong path or scheme it would match no remote, and the shared login would be used unnoticed.
    known = {"https://github.com", *map(personal.site_of, personal.integrations())}
    host = urlsplit(site).netloc.removeprefix("api.").removeprefix("www.")
    if site not in known and (alike := [one for one in known if urlsplit(one).netloc == host]):
        raise ValidationError({"forge_url": f"That forge's address is {min(alike)}."})
    return site


@sensitive_variables()
def _set_token(profile: Profile, token: str | None, earlier_site: str) -> None:
    if token:
        if not re.fullmatch(rf"[!-~]{{1,{MAX_TOKEN}}}", token):
            raise ValidationError({"forge_token": f"A token has up to {MAX_TOKEN} characters, and no space."})
        if not profile.forge_url:
            raise ValidationError({"forge_url": "Say which forge the token is for."})
        sealing.seal(profile, "forge_token_enc", token)
    elif token == "" or not profile.forge_url:
        profile.forge_token_enc = ""
    elif profile.forge_token_enc and profile.forge_url != earlier_site:
        raise ValidationError({"forge_token": f"Your token is for {earlier_site}. Give one for this forge."})
