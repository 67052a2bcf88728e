"""Finds the forge of a project: the integration whose host is that of one of its remotes."""

import re
from urllib.parse import SplitResult, urlsplit

from common.errors import Conflict
from core import nodes
from core.models import Project
from forges import gitea, github
from forges.client import RepositoryClient
from forges.forge import Forge
from vault.integrations import services
from vault.models import Integration

PROVIDERS = ("github", "gitea", "forgejo")
REPOSITORY = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)
USUAL_PORTS = {"http": 80, "https": 443}


def of_project(project: Project, remote: str = "") -> Forge | None:
    """The forge of that remote, or of the project's first remote that has one."""
    if not (integrations := _integrations()):
        return None
    for found in nodes.of(project.host_id).git.remotes(project.path):
        if remote in ("", found.name) and (forge := _matching(integrations, found.address, found.name)):
            return forge
    return None


def require(project: Project, remote: str = "") -> Forge:
    if forge := of_project(project, remote):
        return forge
    raise Conflict(
        f"No GitHub, Gitea or Forgejo integration has the host of {project.name}'s remote. "
        "An admin can add one under Integrations.",
        code="NO_FORGE",
    )


def repository_of(project: Project, remote: str) -> str:
    """The owner and name of the repository behind a remote, which may be a fork."""
    for found in nodes.of(project.host_id).git.remotes(project.path):
        if found.name == remote:
            return _owner_and_name(urlsplit(found.address))
    raise Conflict(f"The remote that this branch is pushed to is on no forge: {remote}.", code="NO_FORGE")


def at(address: str) -> Forge:
    """The forge that an earlier `Forge.address` names. No git runs."""
    if forge := _matching(_integrations(), address):
        return forge
    raise Conflict(
        f"No enabled integration is for {address} any more. An admin can add one under Integrations.",
        code="NO_FORGE",
    )


def _integrations() -> list[Integration]:
    """Those that name an owner come first."""
    return list(Integration.objects.filter(provider__in=PROVIDERS, enabled=True).order_by("-org_id", "name"))


def _matching(integrations: list[Integration], address: str, remote: str = "") -> Forge | None:
    for integration in integrations:
        if repository := _repository(integration, urlsplit(address)):
            return _connect(integration, remote, address, repository)
    return None


def _repository(integration: Integration, remote: SplitResult) -> str:
    """The owner and name of the repository at a remote's address, if the integration is for it."""
    api = urlsplit(integration.base_url or services.provider_of(integration).default_url)
    host = api.hostname or ""
    if integration.provider == "github":
        host = host.removeprefix("api.")
    is_same_site = remote.hostname == host and (remote.scheme == "ssh" or _port(remote) == _port(api))
    if not is_same_site and remote.hostname != integration.metadata.get("git_host", "").lower():
        return ""
    repository = _owner_and_name(remote)
    is_owners = integration.org_id.lower() in ("", repository.partition("/")[0].lower())
    return repository if is_owners and REPOSITORY.fullmatch(repository) else ""


def _owner_and_name(remote: SplitResult) -> str:
    return "/".join(remote.path.split("/")[-2:])


def _port(address: SplitResult) -> int | None:
    return None if address.port == USUAL_PORTS.get(address.scheme) else address.port


def _connect(integration: Integration, remote: str, address: str, repository: str) -> Forge:
    values = services.values(integration)
    label, token, api = services.provider_of(integration).label, values["token"], values["base_url"]
    if integration.provider == "github":
        client = RepositoryClient(integration, f"{api}/repos/{repository}", token, github.headers(token))
        return github.GitHub(label, remote, address, repository, client)
    url = f"{api.removesuffix('/api/v1')}/api/v1/repos/{repository}"
    client = RepositoryClient(integration, url, token, gitea.headers(token))
    return gitea.Gitea(label, remote, address, repository, client)
