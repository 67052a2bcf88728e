"""Sessions whose turn stopped because the API refused their account."""

from datetime import UTC, datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts_app import limits, logins
from accounts_app.models import QUOTA_TOPIC, Stall
from claude_code.transcript.failures import ApiFailure, Cause
from core import changes, kept_queries
from sessions_app.models import AGENT_MODES, SESSIONS_TOPIC, Session, Turn
from sessions_app.queue import pausing, prompt_queue


def billed_sessions() -> QuerySet[Session]:
    """The running agents whose requests go to their own account. An evaluation looks after its own."""
    running = Session.objects.filter(status=Session.Status.RUNNING, provider_override="", is_evaluation=False)
    return running.filter(launch__mode__in=AGENT_MODES).exclude(resolved_account=None)


def current() -> QuerySet[Stall]:
    return Stall.objects.filter(session__status=Session.Status.RUNNING, launch_id=F("session__launch_id"))


_any_current = kept_queries.any_of(current)


def holds() -> dict[int, str]:
    return {stall.session_id: stall.get_cause_display() for stall in (current() if _any_current() else ())}


def begin(session: Session, cause: str, *, has_given_up: bool) -> None:
    fields = {"launch_id": session.launch_id, "cause": cause, "has_given_up": has_given_up}
    Stall.objects.update_or_create(session=session, defaults={**fields, "since": timezone.now()})
    changes.announce(SESSIONS_TOPIC, QUOTA_TOPIC)


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """A turn that the account is to blame for stalls its session, in place of pausing its queue."""
    account_id = billed_sessions().filter(pk=session.pk).values_list("resolved_account", flat=True).first()
    if account_id and failure and failure.cause in Stall.Cause.values:
        pausing.lift(session)
        begin(session, failure.cause, has_given_up=True)
        if failure.cause == Cause.LOGIN:
            logins.note_logged_out(account_id, is_refused=True)
            return
        resets_at = datetime.fromtimestamp(failure.resets_at, UTC) if failure.resets_at else None
        if resets_at and turn.ended_at < resets_at < timezone.now():  # it has reset while the server was down
            return
        model = (failure.limited_model or limits.model_of(session)) if failure.is_model_limit else ""
        limits.reached(account_id, resets_at, model=model)
    elif stall := current().filter(session=session).first():
        if turn.outcome == Turn.Outcome.DONE:
            recover(stall)
        elif failure or not stall.has_given_up:
            end(stall, goes_on=False)
        else:  # a person tried by hand, and pressed Esc
            pausing.lift(session)


def recover(stall: Stall) -> None:
    """Ends a stall whose agent has been answered again, and with it the account's trouble."""
    end(stall, goes_on=False)
    session = stall.session
    if session.resolved_account_id and stall.cause == Stall.Cause.LOGIN:
        logins.note_logged_in(session.resolved_account_id)
    elif session.resolved_account and limits.applies_to(session):  # or a person switched to another model
        limits.lift(session.resolved_account.pk)


@transaction.atomic
def end(stall: Stall, *, goes_on: bool) -> None:
    """With `goes_on`, the agent is told to take up its turn again, ahead of its queue."""
    removed, _ = Stall.objects.filter(pk=stall.pk, since=stall.since).delete()
    if removed and goes_on and stall.has_given_up:
        prompt_queue.go_on(stall.session)
    changes.announce(SESSIONS_TOPIC, QUOTA_TOPIC)
