"""Commander's own questions to a model, billed to an account like any launch."""

import contextlib
import functools
from collections.abc import Mapping

from claude_code.program.one_shot import ModelAnswer, Question
from common.errors import Refusal
from core import accounts, nodes
from core.models import Account
from node.wire.data import HOST_FAILURES
from usage import ledger


class NoAnswer(Refusal):
    status = 502
    code = "NO_ANSWER"


def ask(
    question: Question,
    *,
    account: Account,
    conversation_id: str = "",
    instead: Mapping[str, str] | None = None,
    job: str = "",
) -> ModelAnswer:
    """Asks a model, which takes seconds: call it outside a transaction. `instead` replaces the routing.

    With a `job`, the call can be sent again after a cut link, and is still billed once.
    """
    node, routing = nodes.of(account.host_id), dict(instead) if instead else None
    put = functools.partial(node.accounts.ask_once, job) if job else node.accounts.ask
    try:
        answer = put(question, account.config, accounts.variables(account), routing)
    finally:
        if job:
            with contextlib.suppress(*HOST_FAILURES):  # or else when the host is back
                node.steps.forget(job)
    ledger.count_one_shot(account, conversation_id, answer)
    if answer.problem:
        raise NoAnswer(f"The account {account} gave no answer: {answer.problem}")
    return answer
