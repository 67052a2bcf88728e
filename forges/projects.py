"""Finds the forge of a project: the integration whose host is that of one of its remotes."""

import re
from urllib.parse import SplitResult, urlsplit

from common.errors import Conflict
from core import nodes
from core.models import Project
from core.people import Someone
from forges import gitea, github, personal
from forges.client import RepositoryClient
from forges.forge import Forge
from vault.integrations import services
from vault.models import Integration

REPOSITORY = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)


def of_project(project: Project, remote: str = "", *, person: Someone = None) -> Forge | None:
    """The forge of that remote, or of the project's first remote that has one.

    It is asked with the token of `person`, if they have one for it, and otherwise with the integration's.
    """
    if not (integrations := personal.integrations()):
        return None
    for found in nodes.of(project.host_id).git.remotes(project.path):
        if remote in ("", found.name) and (
            forge := _matching(integrations, found.address, person, found.name)
        ):
            return forge
    return None


def require(project: Project, remote: str = "", *, person: Someone = None) -> Forge:
    if forge := of_project(project, remote, person=person):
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


def at(address: str, *, person: Someone = None) -> Forge:
    """The forge that an earlier `Forge.address` names. No git runs."""
    if forge := _matching(personal.integrations(), address, person):
        return forge
    raise Conflict(
        f"No enabled integration is for {address} any more. An admin can add one under Integrations.",
        code="NO_FORGE",
    )


def _matching(
    integrations: list[Integration], address: str, person: Someone, remote: str = ""
) -> Forge | None:
    for integration in integrations:
        if repository := _repository(integration, urlsplit(address)):
            return _connect(integration, remote, address, repository, personal.token_for(person, integration))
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
    return None if address.port == personal.USUAL_PORTS.get(address.scheme) else address.port


def _connect(integration: Integration, remote: str, address: str, repository: str, own_token: str) -> Forge:
    values = services.values(integration)
    label, token, api = (
        services.provider_of(integration).label,
        own_token or values["token"],
        values["base_url"],
    )
    if integration.provider == "github":
        client = RepositoryClient(
            integration,
            f"{api}/repos/{repository}",
            token,
            github.headers(token),
            is_personal=bool(own_token),
        )
        return github.GitHub(label, remote, address, repository, client)
    url = f"{api.removesuffix('/api/v1')}/api/v1/repos/{repository}"
    client = RepositoryClient(integration, url, token, gitea.headers(token), is_personal=bool(own_token))
    return gitea.Gitea(label, remote, address, repository, client)
