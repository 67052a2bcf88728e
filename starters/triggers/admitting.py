"""The last checks of a delivery, which depend on the trigger's others. The trigger's row is locked."""

from datetime import datetime

from forges.errors import NotYet
from starters import history
from starters.history import NotStarted
from starters.models import Start, Trigger
from starters.triggers import receiving
from starters.triggers.events import Event

State = Start.State


def admit(trigger: Trigger, start: Start, event: Event, now: datetime) -> None:
    others = trigger.starts.exclude(pk=start.pk)
    seen = others.filter(labelling=start.labelling).exclude(state__in=(State.WAITING, *Start.REPEATABLE))
    if start.labelling and seen.exists():
        raise NotStarted("Only adding the label starts work.")
    if start.number:
        _require_item_free(trigger, start, event, now)
    if start.admitted_at is None:
        if receiving.full_for_s(trigger, now):
            raise NotStarted(receiving.limit_reached(trigger), State.REFUSED)
        start.admitted_at = now


def _require_item_free(trigger: Trigger, start: Start, event: Event, now: datetime) -> None:
    """An issue or a pull request has one piece of work at a time. New words or commits wait their turn."""
    same_item = trigger.starts.filter(number=start.number).exclude(pk=start.pk)
    same_work = same_item.filter(commit=start.commit)
    if not event.has_new_words and same_work.filter(Start.working_after(start.created_at)).exists():
        raise NotStarted(f"The work on #{start.number} was still going.", State.SKIPPED)
    if same_work.filter(state=State.CONFIRMING).exists():
        if not event.has_new_words:
            raise NotStarted(f"#{start.number} already waits for a person.", State.SKIPPED)
        raise NotYet(f"It waits for a person to confirm the commit of #{start.number}.", wait_s=15)
    if same_item.filter(Start.working_after(now)).exists():
        raise NotYet(f"It waits for the work on an earlier commit or event of #{start.number}.", wait_s=15)
    for outdated in same_item.filter(state=State.CONFIRMING):
        history.decide(outdated, State.SKIPPED, "The pull request has a newer commit.")
