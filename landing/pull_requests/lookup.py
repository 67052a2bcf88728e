"""Finds a worktree's pull request in the database, and its forge."""

from django.utils import timezone

from common.errors import NotFound
from common.locks import KeyedLocks
from core.people import Someone
from forges import projects
from forges.forge import Forge
from landing.models import PullRequest
from worktrees.models import Worktree

locks = KeyedLocks()  # by a worktree's id


def of(worktree: Worktree) -> PullRequest | None:
    """Its pull request. A worktree that was started from one gets its row here."""
    found = PullRequest.objects.filter(worktree=worktree).first()
    if found is None and worktree.pull_request_number:
        unread = {"number": worktree.pull_request_number, "due_at": timezone.now()}
        found, _ = PullRequest.objects.get_or_create(worktree=worktree, defaults=unread)
    return found


def require(worktree: Worktree) -> PullRequest:
    if pull := of(worktree):
        return pull
    raise NotFound("This worktree has no pull request.", code="NO_PULL_REQUEST")


def forge_of(pull: PullRequest, person: Someone = None) -> Forge:
    if pull.address:
        return projects.at(pull.address, person=person)
    return projects.require(pull.worktree.project, pull.worktree.base_remote, person=person)
