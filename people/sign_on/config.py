"""Reads the variables of single sign-on. Django's settings import this, so it imports no app."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "COMMANDER_OIDC_"
EVERYONE = "*"
HIGHEST_FIRST = ("admin", "operator", "viewer")
MAX_ISSUER = 300


@dataclass(frozen=True)
class Provider:
    """An OpenID provider, and the rules that give its people a role."""

    issuer: str  # with no slash at the end
    client_id: str
    client_secret: str = field(default="", repr=False)
    name: str = "single sign-on"
    scopes: tuple[str, ...] = ()  # if empty, they are chosen from those that it offers
    groups_claim: str = "groups"
    groups: Mapping[str, frozenset[str]] = field(default_factory=dict)  # by role; empty if there is no rule
    recheck: timedelta = timedelta(minutes=5)
    max_age: timedelta = timedelta(hours=24)


def is_protected(url: str) -> bool:
    """Whether nobody on the network can read or change what is sent to this address."""
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" or (parts.scheme, parts.hostname) == ("http", "localhost"):
            return bool(parts.hostname)
        return parts.scheme == "http" and ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


def provider(environment: Mapping[str, str]) -> Provider | None:
    given = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(PREFIX) and value.strip()
    }
    if not given:
        return None
    if missing := [name for name in ("ISSUER", "CLIENT_ID") if name not in given]:
        raise ImproperlyConfigured(f"Single sign-on also needs {PREFIX}{missing[0]}.")
    issuer = given.pop("ISSUER").rstrip("/")
    if not is_protected(issuer) or len(issuer) > MAX_ISSUER:
        raise ImproperlyConfigured(
            f"{PREFIX}ISSUER is {issuer!r}. Give an https address, or an http one on this machine."
        )
    groups = {role: _names(given.pop(f"{role.upper()}_GROUPS", "")) for role in HIGHEST_FIRST}
    found = Provider(
        issuer=issuer,
        client_id=given.pop("CLIENT_ID"),
        client_secret=given.pop("CLIENT_SECRET", ""),
        name=given.pop("NAME", Provider.name),
        scopes=tuple(given.pop("SCOPES", "").replace(",", " ").split()),
        groups_claim=given.pop("GROUPS_CLAIM", Provider.groups_claim),
        groups={role: names for role, names in groups.items() if names},
        recheck=_seconds(given, "RECHECK_S", Provider.recheck),
        max_age=_seconds(given, "MAX_AGE_S", Provider.max_age),
    )
    if given:  # a mistyped rule would leave roles in place that should follow a group
        raise ImproperlyConfigured(f"{PREFIX}{min(given)} is not a variable of Commander's. Check its name.")
    return found


def _names(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, text.split(","))))


def _seconds(given: dict[str, str], name: str, default: timedelta) -> timedelta:
    text = given.pop(name, "")
    if text and not (text.isdecimal() and len(text) < 9 and int(text)):
        raise ImproperlyConfigured(f"{PREFIX}{name} is {text!r}. Give a number of seconds, from 1 up.")
    return timedelta(seconds=int(text)) if text else default


def has_passwords(environment: Mapping[str, str]) -> bool:
    chosen = environment.get("COMMANDER_PASSWORDS", "").strip().lower() or "on"
    if chosen not in ("on", "off"):
        raise ImproperlyConfigured(f"COMMANDER_PASSWORDS is {chosen!r}. Give on or off.")
    return chosen == "on"
