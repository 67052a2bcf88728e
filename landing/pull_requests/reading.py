"""Reads a pull request from its forge, and stores what has changed."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.db import transaction
from django.forms.models import model_to_dict
from django.utils import timezone

from common.errors import Refusal
from core import audit, changes
from forges.data import PullRequestFacts
from forges.errors import NotYet
from forges.forge import Forge
from landing.models import PullRequest
from landing.options import FORGE_POLL_S
from landing.pull_requests import feedback, lookup
from node.git.data import Landed
from worktrees import fetching, landed
from worktrees.models import REVIEW_TOPIC, Worktree

CHECKS_START_WITHIN = timedelta(minutes=2)
QUIET_AFTER = timedelta(hours=6)
SLOWER = 10  # how many times longer the wait is for a quiet pull request, or after a refusal
COPIED = (
    *("number", "url", "title", "author", "state", "is_draft"),
    *("head_commit", "head_branch", "head_repository", "base_branch", "merge_commit"),
)


def read(worktree: Worktree) -> PullRequest:
    """Asks the forge now. A refusal is raised, and also kept as the row's `problem`."""
    with lookup.locks[worktree.pk]:
        pull = lookup.require(worktree)
        was_merged = pull.state == PullRequest.State.MERGED
        shown = model_to_dict(pull)
        try:
            forge = lookup.forge_of(pull)
            _read_into(pull, forge)
        except Refusal as refusal:
            _note_problem(pull, refusal)
            raise
        has_landed = pull.state == PullRequest.State.MERGED and not was_merged and is_for_base(pull, worktree)
        with transaction.atomic():
            _store(pull, has_changed=model_to_dict(pull) != shown)
            if has_landed and pull.head_commit:
                merged = Landed(pull.head_commit, pull.merge_commit)
                landed.mark(actor=audit.SYSTEM, worktree=worktree, landed=merged)
    if has_landed:
        fetching.fetch(worktree.project, [worktree.base])
    return pull


def is_for_base(pull: PullRequest, worktree: Worktree) -> bool:
    return pull.base_branch == worktree.base_branch


def adopt(worktree: Worktree, forge: Forge, facts: PullRequestFacts) -> PullRequest:
    """Makes an open pull request the worktree's own, in place of any earlier one."""
    pull = PullRequest(worktree=worktree, due_at=timezone.now())
    _copy(pull, forge, facts)
    with transaction.atomic():
        PullRequest.objects.filter(worktree=worktree).delete()
        pull.save()
        changes.announce(REVIEW_TOPIC)
    return pull


def expect_checks(pull: PullRequest, forge: Forge) -> None:
    """Counts a new pull request's checks as running before any has reported, if its base has some."""
    if forge.checks(forge.tip(pull.base_branch)):
        until = timezone.now() + CHECKS_START_WITHIN
        PullRequest.objects.filter(pk=pull.pk).update(checks_expected_until=until)


def _copy(pull: PullRequest, forge: Forge, facts: PullRequestFacts) -> None:
    pull.address, pull.forge = forge.address, forge.label
    for name in COPIED:
        setattr(pull, name, getattr(facts, name))


def _read_into(pull: PullRequest, forge: Forge) -> None:
    facts = forge.pull_request(pull.number)
    if facts.head_commit != pull.head_commit and pull.checks_state:
        pull.checks_expected_until = timezone.now() + CHECKS_START_WITHIN
    if facts.state == "open":
        pull.checks = [asdict(check) for check in forge.checks(facts.head_commit)]
        discussion = forge.discussion(pull.number)
        pull.reviews = [asdict(review) for review in discussion.reviews]
        pull.remarks = [asdict(remark) for remark in discussion.remarks]
    _copy(pull, forge, facts)
    verdicts = {review["verdict"] for review in pull.reviews}
    pull.review_state = next((one for one in ("changes_requested", "approved") if one in verdicts), "")
    pull.checks_state = _checks_state(pull, timezone.now())
    pull.unsent = len(feedback.unsent(pull))
    pull.problem = ""


def _checks_state(pull: PullRequest, now: datetime) -> str:
    states = {check["state"] for check in pull.checks}
    if not states:
        return "running" if pull.checks_expected_until and now < pull.checks_expected_until else ""
    return next((state for state in ("failed", "running") if state in states), "passed")


def _store(pull: PullRequest, *, has_changed: bool) -> None:
    pull.read_at = now = timezone.now()
    if has_changed:
        pull.changed_at = now
        changes.announce(REVIEW_TOPIC)
    wait_s = FORGE_POLL_S.get() * (SLOWER if now - pull.changed_at > QUIET_AFTER else 1)
    pull.due_at = now + timedelta(seconds=wait_s) if pull.state == PullRequest.State.OPEN else None
    # Not `save`, which would put back a row whose project has been deleted meanwhile.
    stored = model_to_dict(pull, exclude=["id", "worktree"])
    PullRequest.objects.filter(pk=pull.pk).update(**stored, changed_at=pull.changed_at)


def _note_problem(pull: PullRequest, refusal: Refusal) -> None:
    poll_s = FORGE_POLL_S.get()
    wait_s = max(refusal.wait_s, poll_s) if isinstance(refusal, NotYet) else poll_s * SLOWER
    # Finding the forge of a row with no address takes git, so that waits until somebody asks.
    is_followed = pull.due_at and (pull.address or isinstance(refusal, NotYet))
    due_at = timezone.now() + timedelta(seconds=wait_s) if is_followed else None
    PullRequest.objects.filter(pk=pull.pk).update(problem=str(refusal), due_at=due_at)
    if pull.problem != str(refusal):
        changes.announce(REVIEW_TOPIC)
