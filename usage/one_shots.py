"""Commander's own questions to a model, billed to an account like any launch."""

from collections.abc import Mapping

from claude_code.program.one_shot import ModelAnswer, Question
from common.errors import Refusal
from core import accounts, nodes
from core.models import Account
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
) -> ModelAnswer:
    """Asks a model, which takes seconds: call it outside a transaction. `instead` replaces the routing."""
    routing = dict(instead) if instead else None
    answer = nodes.of(account.host_id).accounts.ask(
        question, account.config, accounts.variables(account), routing
    )
    ledger.count_one_shot(account, conversation_id, answer)
    if answer.problem:
        raise NoAnswer(f"The account {account} gave no answer: {answer.problem}")
    return answer
