"""Making, changing, switching and deleting a schedule or a trigger."""

import secrets
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from claude_code.terminal import paste
from common.errors import Conflict, Forbidden, NotFound
from core import audit, changes, people, roles, sealing
from sessions_app.queue import prompt_queue
from starters import history, trouble_cards
from starters.models import STARTERS_TOPIC, Schedule, Start, Starter, Trigger
from starters.schedules import times

MAX_OF_A_KIND = 500

AnyStarter = TypeVar("AnyStarter", bound=Starter)


@transaction.atomic
def create(*, actor: User, starter: AnyStarter) -> AnyStarter:
    if type(starter)._default_manager.count() >= MAX_OF_A_KIND:
        raise Conflict(f"There are {MAX_OF_A_KIND} {starter.kind}s, which is the limit. Delete one first.")
    starter.owner = actor
    _check(starter)
    _save(starter, has_new_times=True)
    if isinstance(starter, Trigger):
        _give_secret(starter)
    audit.record(actor, f"{starter.kind}.create", starter)
    return starter


@transaction.atomic
def change(*, actor: User, starter: AnyStarter, **fields: Any) -> AnyStarter:
    """Its maker changes it, since it runs as them. An admin may switch anybody's off."""
    starter = locked(starter)
    fields = {name: value for name, value in fields.items() if getattr(starter, name) != value}
    only_switches_off = fields == {"enabled": False}
    if fields and not (only_switches_off and actor.has_perm(roles.ADMINISTER)):
        require_maker(actor, starter)
    for name, other in (("persona", "workflow"), ("workflow", "persona")):
        if fields.get(name):
            fields.setdefault(other, None)
    for name, value in fields.items():
        setattr(starter, name, value)
    if fields and not only_switches_off:
        _check(starter)
        starter.stopped_because = ""
        trouble_cards.withdraw(starter)
    if fields.get("enabled") is False:
        _drop_undecided(starter, "It was switched off first.")
    _save(starter, has_new_times=bool(fields.keys() & {"cron", "timezone", "enabled"}))
    audit.record(actor, f"{starter.kind}.change", starter, fields=sorted(fields))
    return starter


@transaction.atomic
def take_over(*, actor: User, starter: AnyStarter) -> AnyStarter:
    """Has it run as the actor from now on. One that had stopped is switched on again."""
    starter = locked(starter)
    starter.owner, was_stopped = actor, bool(starter.stopped_because)
    if was_stopped and not problem(starter):
        starter.enabled, starter.stopped_because = True, ""
        trouble_cards.withdraw(starter)
    _save(starter, has_new_times=was_stopped)
    audit.record(actor, f"{starter.kind}.take_over", starter)
    return starter


@transaction.atomic
def renew_secret(*, actor: User, trigger: Trigger) -> Trigger:
    trigger = locked(trigger)
    require_maker(actor, trigger)
    _give_secret(trigger)
    audit.record(actor, "trigger.renew_secret", trigger)
    return trigger


@transaction.atomic
def delete(*, actor: User, starter: Starter) -> None:
    starter = locked(starter)
    if not actor.has_perm(roles.ADMINISTER):
        require_maker(actor, starter)
    audit.record(actor, f"{starter.kind}.delete", starter)
    trouble_cards.withdraw(starter)
    starter.delete()
    changes.announce(STARTERS_TOPIC)


@transaction.atomic
def stop_if_unrunnable(starter: Starter) -> None:
    """Switches it off, and says so, if its maker has lost their access or what it starts is gone."""
    starter = locked(starter)
    if starter.enabled and (reason := problem(starter)):
        starter.enabled, starter.stopped_because = False, reason
        _drop_undecided(starter, reason)
        _save(starter, has_new_times=True)
        audit.record(audit.SYSTEM, f"{starter.kind}.stop", starter, reason=reason)
        trouble_cards.show(starter, trouble_cards.STOPPED, reason)


def stop_restored() -> None:
    """A restored copy must not do the work that its original may still be doing."""
    reason = "It was restored from a backup. Switch it on once the original server has stopped."
    Schedule.objects.filter(enabled=True).update(enabled=False, next_at=None, stopped_because=reason)
    for start in Start.objects.filter(state__in=Start.UNDECIDED):
        history.decide(start, Start.State.REFUSED, "It was restored from a backup.")


def problem(starter: Starter) -> str:
    """Why it cannot run, until a person changes it or takes it over."""
    if starter.owner is None:
        return "Its maker's user was deleted."
    if not people.may_operate(starter.owner):
        return f"Its maker, {starter.owner}, no longer has access."
    if not User.objects.get(pk=starter.owner.pk).has_perm(starter.ENTITLEMENT):
        return f"Its maker, {starter.owner}, is no longer an admin."
    if starter.persona_id is None and starter.workflow_id is None:
        return "Its persona or workflow was deleted."
    return ""


def require_runnable(starter: Starter) -> None:
    if reason := problem(starter):
        raise Conflict(reason, code="STARTER_STOPPED")


def require_maker(actor: User, starter: Starter) -> None:
    if starter.owner_id != actor.pk:
        raise Forbidden(
            f"This {starter.kind} runs as {starter.owner or 'a deleted user'}, so it is not yours to change "
            "or run. An admin can switch it off, or take it over."
        )


def locked(starter: AnyStarter) -> AnyStarter:
    """The row as it is now, which nothing else changes until the transaction ends."""
    if found := type(starter)._default_manager.select_for_update().filter(pk=starter.pk).first():
        return found
    raise NotFound(f"This {starter.kind} has been deleted.")


def _check(starter: Starter) -> None:
    agent = starter.persona or starter.workflow
    if agent is None or (starter.persona and starter.workflow):
        raise ValidationError("Give either a persona or a workflow.")
    if starter.enabled and not agent.enabled:
        raise ValidationError(f"{agent} is disabled. Choose another, or have an admin enable it.")
    needs_pull_request = bool(starter.workflow and starter.workflow.needs_pull_request)
    if needs_pull_request and isinstance(starter, Schedule):
        raise ValidationError(f"{agent} starts from a pull request, so it needs a trigger.")
    if not (needs_pull_request or paste.skeleton(starter.task)):
        raise ValidationError({"task": "Say what is to be done."})
    starter.name = starter.name or prompt_queue.label_of(paste.clean(starter.task) or str(agent))


def _save(starter: Starter, *, has_new_times: bool) -> None:
    if isinstance(starter, Schedule) and has_new_times:
        next_at = times.next_time(starter.cron, starter.timezone, timezone.now())
        starter.next_at = next_at if starter.enabled else None
    starter.save()
    changes.announce(STARTERS_TOPIC)


def _give_secret(trigger: Trigger) -> None:
    sealing.seal(trigger, "secret_enc", secrets.token_hex(32))
    trigger.wrong_secret_at = None
    _save(trigger, has_new_times=False)


def _drop_undecided(starter: Starter, reason: str) -> None:
    for start in starter.starts.filter(state__in=Start.UNDECIDED):
        history.decide(start, Start.State.REFUSED, reason)
