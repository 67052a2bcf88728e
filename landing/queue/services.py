"""What people, and workflows, do with the queue: join it, leave it, and send a blocked entry back."""

import contextlib
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from common.errors import Conflict
from core import audit, changes
from landing.models import Landing
from landing.pull_requests import merging
from landing.queue import reports
from node.landing.data import LandingOffer
from node.wire.data import HostUnreachable
from review import authors, work
from review.checks import requests
from sessions_app.models import QueuedPrompt
from worktrees import services as worktrees
from worktrees.models import REVIEW_TOPIC, Worktree
from worktrees.pooled import exchange

State = Landing.State

MAX_MESSAGE_CHARS = 20_000


@dataclass(frozen=True)
class Proposal:
    """What Land would do now, and what to fill its form with."""

    offer: LandingOffer
    edited_scripts: list[str]
    message: str
    method: str
    check_command: str
    is_through_forge: bool


def propose(worktree: Worktree) -> Proposal:
    offer = _offer(worktree)
    last = worktree.landings.first()
    last_in_project = Landing.objects.filter(worktree__project=worktree.project_id).first()
    method = (last or last_in_project or Landing(method=Landing.Method.SQUASH)).method
    unused = last.message if last and last.state != State.LANDED else ""
    message = unused or _summary(offer.messages)[:MAX_MESSAGE_CHARS]
    return Proposal(
        offer=offer,
        edited_scripts=requests.edited_scripts(worktree, offer.commit),
        message=message,
        method=method,
        check_command=worktree.project.check_command.strip(),
        is_through_forge=merging.is_through_forge(worktree),
    )


def _summary(messages: list[str]) -> str:
    """One commit's message, or the subjects of several."""
    if len(messages) < 2:
        return "".join(messages)
    first, *others = [message.partition("\n")[0] for message in messages]
    return "\n".join([first, "", *(f"- {subject}" for subject in others)])


def _offer(worktree: Worktree) -> LandingOffer:
    if not worktree.base_branch:
        raise Conflict(
            "This worktree did not start from a branch, so it has no base to land on. Push it instead.",
            code="NO_BASE",
        )
    exchange.send_base(worktree)
    return worktree.node.landing.offer(work.of_worktree(worktree), worktree.base, worktree.landed)


def land(
    *,
    actor: audit.Actor,
    worktree: Worktree,
    message: str = "",
    commit: str = "",
    method: str = Landing.Method.SQUASH,
) -> Landing:
    """Queues the worktree's last commit. `commit` is the one that was seen, and may be abbreviated."""
    if not message.strip() and method != Landing.Method.REBASE:
        raise ValidationError({"message": f"A {method} needs a message for its commit."})
    if active := worktree.landings.filter(state__in=Landing.ACTIVE).first():
        raise _already_queued(active)
    offer = _offer(worktree)
    _require_as_seen(worktree, offer, commit.lower())
    if worktree.project.check_command.strip():
        requests.require_confinement(worktree)
    exchange.bring_head(worktree, offer.commit, worktree.branch)
    merging.look_for_one(worktree)
    author = authors.of(worktree)
    try:
        with worktrees.locks[worktree.name], transaction.atomic():
            if not Worktree.objects.filter(pk=worktree.pk, removed_at=None).exists():
                raise Conflict("This worktree has just been removed.", code="NO_WORKTREE")
            entry = worktree.landings.create(
                session_id=author.pk if author else None,
                requested_by=audit.name_of(actor),
                commit=offer.commit,
                method=method,
                message=message.strip(),
                is_through_forge=merging.is_through_forge(worktree),
            )
            audit.record(
                actor, "landing.queue", worktree, landing=entry.pk, commit=entry.commit, method=method
            )
            changes.announce(REVIEW_TOPIC)
    except IntegrityError:
        raise _already_queued(Landing.objects.filter(worktree=worktree)[0]) from None
    return entry


def release_worktree(worktree: Worktree) -> None:
    """Refuses the removal of a worktree that is in the queue."""
    if active := worktree.landings.filter(state__in=Landing.ACTIVE).first():
        raise Conflict(
            "This worktree is in the landing queue. Wait for it, or cancel its landing first.",
            code="IN_USE",
            landing_id=active.pk,
        )


def _already_queued(entry: Landing) -> Conflict:
    return Conflict(
        f"{entry.requested_by} has already queued {entry.commit[:7]} of this worktree. "
        "Wait for it, or cancel it first.",
        code="ALREADY_QUEUED",
        landing_id=entry.pk,
    )


def _require_as_seen(worktree: Worktree, offer: LandingOffer, commit: str) -> None:
    if not offer.commit.startswith(commit):
        raise Conflict(
            f"The worktree is now at {offer.commit[:7]}, and not at {commit[:7]}, so nothing was queued. "
            "Look at the diff again.",
            code="CHANGED",
        )
    if offer.uncommitted and not (commit and offer.commit_count):
        raise Conflict(
            f"The worktree has uncommitted changes, such as {offer.uncommitted[0]}, and only commits land. "
            "Commit them first"
            + (", or name the commit to land without them." if offer.commit_count else "."),
            code="UNCOMMITTED",
            paths=offer.uncommitted,
        )
    if not offer.commit_count:
        raise Conflict(
            f"Every commit of this worktree is in {worktree.base_branch} already.", code="NOTHING_TO_LAND"
        )


def cancel(*, actor: audit.Actor, entry: Landing) -> None:
    """Takes an entry out of the queue, and stops its check. A blocked one is dismissed."""
    with transaction.atomic():
        stoppable = Landing.objects.filter(
            pk=entry.pk, state__in=[State.QUEUED, State.CHECKING, State.BLOCKED]
        )
        if stoppable.update(state=State.CANCELLED, ended_at=timezone.now()):
            audit.record(actor, "landing.cancel", entry.worktree, landing=entry.pk)
            changes.announce(REVIEW_TOPIC)
    entry.refresh_from_db()
    if entry.state != State.CANCELLED:
        how = "has landed" if entry.state == State.LANDED else "is being pushed"
        raise Conflict(f"It {how}, so it is too late to cancel.", code="TOO_LATE")
    with contextlib.suppress(HostUnreachable):  # its check is ended when the host is back
        entry.worktree.node.git.cancel(entry.job.hex)


def stop_restored() -> None:
    """For a restored database. The original may have landed these, or cancelled them."""
    Landing.objects.filter(state__in=Landing.ACTIVE).update(state=State.CANCELLED, ended_at=timezone.now())


@transaction.atomic
def send_back(*, actor: audit.Actor, entry: Landing) -> QueuedPrompt:
    """Tells the worktree's agent why its entry is blocked, once."""
    if not entry.can_go_back or entry.worktree.landings.filter(pk__gt=entry.pk).exists():
        raise Conflict("This entry is not blocked by anything that its agent can fix.", code="NOT_BLOCKED")
    if not Landing.objects.filter(pk=entry.pk, sent_back_at=None).update(sent_back_at=timezone.now()):
        raise Conflict("This entry has been sent to its agent already.", code="ALREADY_SENT")
    prompt = authors.tell(actor=actor, worktree=entry.worktree, text=reports.for_agent(entry))
    audit.record(actor, "landing.send_back", entry.worktree, landing=entry.pk)
    changes.announce(REVIEW_TOPIC)
    return prompt
