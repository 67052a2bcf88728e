"""What a provider says of a person, and the role that the rules make of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from common.errors import Conflict
from people.sign_on.config import EVERYONE, HIGHEST_FIRST, Provider


class ProviderFailed(Conflict):
    """The provider could not be asked, or its answer cannot be believed."""

    code = "PROVIDER_FAILED"


class GrantEnded(ProviderFailed):
    """The provider no longer vouches for this person's sign-in."""


@dataclass(frozen=True)
class Claims:
    """One person, as the provider knows them now."""

    subject: str
    groups: frozenset[str] = frozenset()
    username: str = ""
    name: str = ""
    email: str = ""  # only one that the provider has verified


def read(provider: Provider, said: Mapping[str, Any]) -> Claims:
    subject = said.get("sub")
    if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
        raise ProviderFailed("The provider did not say who signed in.")
    if said.get("email_verified") not in (True, "true"):  # or anyone could claim it, as their group too
        said = {**said, "email": None}
    groups = said.get(provider.groups_claim) or _nested(said, provider.groups_claim)
    listed = groups if isinstance(groups, list) else [groups]
    email = _text(said, "email")
    return Claims(
        subject=subject,
        groups=frozenset(group for group in listed if isinstance(group, str)),
        username=_text(said, "preferred_username") or email.partition("@")[0],
        name=_text(said, "name"),
        email=email,
    )


def _text(said: Mapping[str, Any], name: str) -> str:
    value = said.get(name)
    return value.strip() if isinstance(value, str) else ""


def _nested(said: Any, path: str) -> Any:
    for name in path.split("."):
        said = said.get(name) if isinstance(said, Mapping) else None
    return said


def role_for(provider: Provider, claims: Claims) -> str | None:
    """The highest role that a rule gives them."""
    theirs = claims.groups | {EVERYONE}
    return next((role for role in HIGHEST_FIRST if theirs & provider.groups.get(role, frozenset())), None)
