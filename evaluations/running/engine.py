"""Takes one checkout from its making to its removal. It reads the rows afresh, so a restart goes on."""

import contextlib
import logging
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error as DatabaseFailure

from common.errors import Conflict, Refusal
from core import accounts
from evaluations.models import Trial
from evaluations.running import agents, checkouts, records
from node.git.data import Cancelled
from node.wire.data import HostUnreachable
from sessions_app.launch.pool_hosts import PoolFull
from sessions_app.models import Session
from worktrees.models import Checkout

logger = logging.getLogger(__name__)

State = Trial.State

HOPELESS = ("NO_COMMIT", "NO_FILE", "NOT_TRUSTED", "NO_SANDBOX", "NO_TOKEN", "PRIVATE_ACCOUNT")
LATE = "The agent was stopped at its time limit. "
EDITED = "The agent changed a script that the check runs. "


def advance(checkout_id: int, *, is_new: bool) -> None:
    """While a host is offline it returns, and is called again. `is_new` is true only the first time."""
    checkout = Checkout.objects.select_related("project").filter(pk=checkout_id).first()
    if checkout is None:
        return
    with contextlib.suppress(HostUnreachable):
        if trial := Trial.objects.filter(checkout=checkout, state__in=Trial.UNDER_WAY).first():
            _try(trial, checkout, is_new)
        checkouts.remove(checkout)


def _try(trial: Trial, checkout: Checkout, is_new: bool) -> None:
    try:
        _run(trial, checkout, is_new)
    except (HostUnreachable, DatabaseFailure):
        raise
    except (PoolFull, Cancelled) as refusal:
        records.lose(trial, str(refusal), uses_a_try=False)
    except (Refusal, ValidationError) as refusal:
        output = refusal.details.get("output", "") if isinstance(refusal, Refusal) else ""
        records.lose(trial, f"{refusal}\n{output}".strip(), is_hopeless=refusal.code in HOPELESS)
    except Exception:
        logger.exception("Could not go on with %s", trial)
        records.lose(trial, "Commander failed. Its log has the cause.")


def _run(trial: Trial, checkout: Checkout, is_new: bool) -> None:
    if checkouts.is_lost(checkout):
        raise Conflict("Its host is lost.")
    if is_new:
        evaluation = trial.evaluation
        account = evaluation.account or accounts.default_for(evaluation.owner, checkout.project.host_id)
        checkouts.make(trial, checkout, account)
        agents.start(trial, checkout, account)
    if trial.state == State.PREPARING:
        if not Session.objects.filter(pk=checkout.session_id or 0).exclude(launch=None).exists():
            raise Cancelled("Its set-up was cut short.")
        records.note(trial, state=State.WORKING)
    if trial.state == State.WORKING:
        if loss := agents.await_end(trial):
            records.lose(trial, loss.reason, uses_a_try=loss.uses_a_try, is_hopeless=loss.is_hopeless)
            return
        effort = agents.stop(trial)
        work = _work(trial, checkout)
        records.note(trial, state=State.CHECKING, cost_usd=effort.cost_usd, seconds=effort.seconds, **work)
    if trial.state == State.CHECKING:
        result = checkouts.check(trial, checkout)
        detail = (
            (LATE if trial.ran_out_of_time else "") + (EDITED if trial.edited_check else "") + result.summary
        )
        records.conclude(trial, passed=result.passed, detail=detail, output=result.output)


def _work(trial: Trial, checkout: Checkout) -> dict[str, Any]:
    """Whatever mess an agent has left, it is the check that judges it."""
    try:
        patch = checkout.node.checkouts.patch(checkout.place)
        return {"patch": patch, "edited_check": bool(checkouts.edited_scripts(trial, checkout))}
    except HostUnreachable:
        raise
    except Refusal as refusal:
        return {"patch": f"The diff could not be read. {refusal}"}
