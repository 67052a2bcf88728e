"""Sessions whose turn stopped because the API refused their account."""

import time
from datetime import UTC, datetime
from pathlib import Path

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts_app import limits, logins
from accounts_app.models import QUOTA_TOPIC, Stall
from claude_code.transcript import refusals
from claude_code.transcript.layout import find_transcript
from core import changes
from sessions_app.hook_server import HookCall
from sessions_app.models import AGENT_MODES, SESSIONS_TOPIC, Session
from sessions_app.queue import prompt_queue

GO_ON = "Your last turn was cut short, through no fault of yours. Go on from where you stopped."
RECORD_WAIT_S = 2.0
RECORD_AGE_S = 5.0


def billed_sessions() -> QuerySet[Session]:
    """The running agents whose requests go to their own account."""
    running = Session.objects.filter(status=Session.Status.RUNNING, provider_override="")
    return running.filter(launch__mode__in=AGENT_MODES).exclude(resolved_account=None)


def current() -> QuerySet[Stall]:
    return Stall.objects.filter(session__status=Session.Status.RUNNING, launch_id=F("session__launch_id"))


def holds() -> dict[int, str]:
    return {stall.session_id: stall.get_cause_display() for stall in current()}


def outcomes_of(session: Session) -> refusals.Outcomes | None:
    transcript = find_transcript(Path(session.last_launch.config_dir), session.claude_session_id)
    return refusals.Outcomes(transcript) if transcript else None


def begin(session: Session, cause: str, *, has_given_up: bool) -> None:
    assert session.launch_id is not None
    fields = {"launch_id": session.launch_id, "cause": cause, "has_given_up": has_given_up}
    Stall.objects.update_or_create(session=session, defaults={**fields, "since": timezone.now()})
    changes.announce(SESSIONS_TOPIC, QUOTA_TOPIC)


def on_failure(call: HookCall) -> None:
    session, cause = call.session, refusals.cause(call.payload)
    if cause is None or session.provider_override or session.resolved_account_id is None:
        return
    begin(session, cause, has_given_up=True)  # at once, or the next queued prompt would fail too
    if cause == refusals.LOGIN:
        logins.note_logged_out(session.resolved_account_id, is_refused=True)
        return
    failure = _recorded_failure(session)
    resets_at = datetime.fromtimestamp(failure.resets_at, UTC) if failure and failure.resets_at else None
    limits.reached(
        session.resolved_account_id, resets_at, is_model_limit=bool(failure and failure.is_model_limit)
    )


def _recorded_failure(session: Session) -> refusals.Outcome | None:
    """Only the transcript has the reset time, and it is written just after the hook starts."""
    started, outcomes = time.time(), None
    while time.time() < started + RECORD_WAIT_S:
        outcomes = outcomes or outcomes_of(session)
        latest = outcomes.latest() if outcomes else None
        if latest and latest.is_error and latest.at > started - RECORD_AGE_S:
            return latest
        time.sleep(0.05)
    return None


@transaction.atomic
def end(stall: Stall, *, goes_on: bool) -> None:
    """With `goes_on`, the agent is told to take up its turn again, ahead of its queue."""
    removed, _ = Stall.objects.filter(pk=stall.pk, since=stall.since).delete()
    if removed and goes_on and stall.has_given_up:
        prompt_queue.put_first(stall.session, GO_ON)
    changes.announce(SESSIONS_TOPIC, QUOTA_TOPIC)
