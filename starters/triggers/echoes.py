"""Recognises the events that Commander's own work causes, which would otherwise start it again."""

from datetime import timedelta

from django.contrib.auth.models import User

from core import people
from core.models import AuditEvent, Project
from forges import projects
from forges.errors import ForgeFailed
from forges.forge import Forge
from landing.models import Landing
from starters.models import Start, Trigger
from starters.triggers.events import REMARKS, Event
from starters.triggers.filters import Filter

LATE_ECHO = timedelta(minutes=2)  # an agent's last comment may be delivered after its work has ended


def is_echo(trigger: Trigger, start: Start, event: Event, forge: Forge | None) -> bool:
    if event.action == "labeled":  # Commander adds no label
        return False
    if event.name not in REMARKS and event.action != "closed":
        return event.has_session_trailer or _was_made_here(trigger.project, event)
    if forge and event.sender.casefold() not in _own_logins(trigger, forge):
        return False
    if forge and not Filter.of(trigger.filter).names(event.sender):
        return True
    # A person shares the account with Commander, so it is theirs unless an agent was at work there.
    same_item = Start.objects.filter(trigger__project=trigger.project_id, number=event.number)
    if event.number and same_item.filter(Start.working_after(start.created_at - LATE_ECHO)).exists():
        return True
    return event.action == "closed" and _was_made_here(trigger.project, event)


def _own_logins(trigger: Trigger, forge: Forge) -> set[str]:
    """Those of the integration's token, and of the tokens with which the project's triggers work."""
    makers = User.objects.filter(pk__in=Trigger.objects.filter(project=trigger.project_id).values("owner"))
    logins = {forge.own_login()}
    for maker in filter(people.forge_token, makers):
        try:
            logins.add(projects.at(forge.address, person=maker).own_login())
        except ForgeFailed as failure:
            if failure.answered != 401:  # an expired token writes no comment either
                raise
    return {login.casefold() for login in logins if login}


def _was_made_here(project: Project, event: Event) -> bool:
    """Whether Commander has pushed or landed the event's commit, or an agent has it on its branch."""
    if not event.commit:
        return False
    if Landing.objects.filter(worktree__project=project, result=event.commit).exists():
        return True
    if AuditEvent.objects.filter(action="review.push", details__commit=event.commit).exists():
        return True
    # A push is delivered before Commander has recorded it, and an agent may push by itself.
    worktrees = project.worktrees.filter(removed_at=None, branch=event.branch)
    return any(
        worktree.node.git.commit_named(worktree.repository, f"refs/heads/{worktree.branch}") == event.commit
        for worktree in worktrees.exclude(start_commit=event.commit)
    )
