"""Matches a person's own token to the forge that it is for."""

from urllib.parse import urlsplit

from core import people
from node.git.data import ForgeLogin
from vault import grants
from vault.integrations import services
from vault.models import Integration

PROVIDERS = ("github", "gitea", "forgejo")
USUAL_PORTS = {"http": 80, "https": 443}


def site(url: str) -> str:
    """A web address in the one form in which sites are compared. Raises ValueError for a bad port."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else host
    port = "" if parts.port in (None, USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}{parts.path.rstrip('/')}"


def site_of(integration: Integration) -> str:
    """Where people see the forge whose API the integration calls."""
    api = site(integration.base_url or services.provider_of(integration).default_url)
    if integration.provider != "github":
        return api.removesuffix("/api/v1")
    return api.removesuffix("/api/v3") if api.endswith("/api/v3") else api.replace("://api.", "://", 1)


def integrations() -> list[Integration]:
    """The enabled ones of forges. Those that name an owner come first."""
    return list(Integration.objects.filter(provider__in=PROVIDERS, enabled=True).order_by("-org_id", "name"))


def token_for(person: people.Someone, integration: Integration) -> str:
    """The person's token if it is for this integration's forge, and otherwise nothing."""
    own = people.forge_token(person)
    return own.token if own and own.site == site_of(integration) else ""


def push_login(person: people.Someone, host_id: int | None) -> ForgeLogin | None:
    """What git needs to push to the person's forge as them, on a machine that may be sent their token.

    A host may if it is granted an integration of that forge, since its agents could read the token there.
    """
    if (own := people.forge_token(person)) is None:
        return None
    of_forge = [one for one in integrations() if site_of(one) == own.site]
    if host_id is not None and all(grants.lack(one, host_id) for one in of_forge):
        return None
    others = [one.metadata.get("git_host", "") for one in of_forge]
    ssh_hosts = [host.lower() for host in (urlsplit(own.site).hostname, *others) if host]
    return ForgeLogin(own.site, ssh_hosts, own.token)
