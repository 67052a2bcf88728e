"""Asks the project and its forge whether a delivery may start work. No answer is never a yes."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit

from common.errors import Conflict
from core import nodes
from core.models import Project
from forges import projects
from forges.forge import Forge
from starters.history import NotStarted
from starters.models import Start, Trigger
from starters.triggers import echoes
from starters.triggers.events import Event
from starters.triggers.filters import Filter
from worktrees import pull_requests
from worktrees.pull_requests import FoundPullRequest

LABELLED_WITHIN = timedelta(seconds=10)  # of the change that the delivery is about


def screen(trigger: Trigger, start: Start, event: Event) -> FoundPullRequest | None:
    """Raises `NotStarted`, or gives the pull request that the work is to start from."""
    wanted = Filter.of(trigger.filter)
    if objection := wanted.objection(event):  # the filter may have changed meanwhile
        raise NotStarted(objection)
    if trigger.workflow and trigger.workflow.needs_pull_request and not event.is_pull_request:
        raise NotStarted(f"{trigger.workflow} starts from a pull request, and this is about none.")
    if not event.is_from_forge:
        return None
    forge = projects.of_project(trigger.project)
    if not _is_of_project(event, trigger.project, forge):
        raise NotStarted(f"{event.repository or 'Its repository'} is not the project's repository.")
    if not wanted.senders and not _required(forge).is_collaborator(event.sender):
        raise NotStarted(f"{event.sender or 'Its sender'} is not a collaborator of {event.repository}.")
    if echoes.is_echo(trigger, start, event, forge):
        raise NotStarted("Commander's own work caused this.")
    if event.action == "labeled" and not event.added_label and not start.labelling:
        start.labelling = _labelling(_required(forge), event, wanted)
    if event.is_pull_request and event.number:
        return pull_requests.look_up(trigger.project, event.number)
    return None


def _required(forge: Forge | None) -> Forge:
    if forge is None:
        raise Conflict(
            "The forge could not be asked about this delivery, since no integration has its host. "
            "An admin can add one under Integrations."
        )
    return forge


def _is_of_project(event: Event, project: Project, forge: Forge | None) -> bool:
    """Whether it is about the repository in which the project's pull requests are looked up."""
    if forge:
        if forge.repository.lower() != event.repository.lower():
            return False
        # A forge may call itself by another name than the one by which git reaches it.
        return _is_at(event, forge.address) or _is_at(event, forge.web_address())
    remotes = nodes.of(project.host_id).git.remotes(project.path)
    if not remotes:
        raise Conflict(f"No remote on a forge was found in {project.path}.")
    return any(_is_at(event, remote.address) for remote in remotes if remote.name == remotes[0].name)


def _is_at(event: Event, address: str) -> bool:
    try:
        claimed, own = urlsplit(event.repository_url.lower()), urlsplit(address.lower())
        is_same_site = claimed.hostname == own.hostname and (own.scheme == "ssh" or claimed.port == own.port)
    except ValueError:
        return False
    return is_same_site and own.path.split("/")[-2:] == event.repository.lower().split("/")


def _labelling(forge: Forge, event: Event, wanted: Filter) -> int:
    """Gitea says only that the labels have changed. Its history says which was added, and by whom."""
    try:
        since = datetime.fromisoformat(event.updated_at) - LABELLED_WITHIN
    except (ValueError, OverflowError):
        raise NotStarted("It does not say when the labels changed.") from None
    for added in reversed(forge.labellings(event.number or 0, since)):
        if added.label in wanted.wanted_labels(event) and added.author == event.sender:
            return added.id
    raise NotStarted("Only adding the label starts work.")
