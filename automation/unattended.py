"""Denies the requests of a session that has nobody to ask, and holds any other's in the inbox."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from automation.models import TASKS_TOPIC, Run, Task
from claude_code.hooks import approvals
from claude_code.launching import launch, sandbox
from claude_code.transcript.messages import readable
from core import audit, changes
from inbox import held_requests, request_cards, rule_answers
from sessions_app import family
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Session

ACTOR = "(unattended run)"
MAX_DENIED = 200
DENIAL = "Nobody is here to approve or answer this. Go on without it, and say what you could not do."

Denial = dict[str, str]

# Each gives its rows that want these sessions' requests denied. A row has the list `denied`.
deniers: list[Callable[[list[int]], QuerySet[Any]]] = []  # set in commander_site.wiring


def runs_of(session_ids: list[int]) -> QuerySet[Run]:
    return Run.objects.filter(session__in=session_ids, unattended=True, wait_in_inbox=False, finished_at=None)


def tasks_of(session_ids: list[int]) -> QuerySet[Task]:
    return Task.objects.filter(session__in=session_ids, launches=True, wait_in_inbox=False, finished_at=None)


def on_request(call: HookCall) -> approvals.Output | None:
    """A project's rule still allows. A child is as unattended as any of its ancestors."""
    denying = _denying(call.session)
    if not (denying or call.session.is_evaluation):
        return held_requests.on_request(call)
    request = approvals.Request.parse(call.payload)
    if allowed := rule_answers.answer(call.session, request):
        return allowed
    denial = denial_of(request)
    with transaction.atomic():
        for rows in denying:
            for row in rows.select_for_update(of=["self"]):
                rows.filter(pk=row.pk).update(denied=joined(row.denied, [denial]))
                audit.record(
                    ACTOR, "approval.answer", row, decision="deny", session=call.session.pk, **denial
                )
        changes.announce(TASKS_TOPIC)
    return approvals.denied(DENIAL)


def launch_part(context: LaunchContext) -> launch.LaunchPart:
    """No hook hears of a sandboxed command's request for the network, so a setting has to deny it."""
    is_alone = context.options.sandbox and context.session.pk and _denying(context.session)
    return sandbox.without_network_questions() if is_alone else launch.LaunchPart()


def denial_of(request: approvals.Request) -> Denial:
    return {"tool": request.tool[:200], "summary": readable(request_cards.summary(request), 300)}


def joined(earlier: Sequence[Denial], later: Sequence[Denial]) -> list[Denial]:
    """Both lists, with each denial once."""
    distinct = {(denial["tool"], denial["summary"]): denial for denial in (*earlier, *later)}
    return list(distinct.values())[:MAX_DENIED]


def _denying(session: Session) -> list[QuerySet[Any]]:
    line = [session.pk, *(ancestor.pk for ancestor in family.ancestors(session))]
    return [rows for denier in deniers if (rows := denier(line)).exists()]
