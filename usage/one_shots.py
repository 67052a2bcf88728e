"""Commander's own questions to a model, billed to an account like any launch."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from django.conf import settings

from claude_code.launching import routing
from claude_code.program import one_shot
from claude_code.program.one_shot import Answer, Question
from common import home
from common.errors import Refusal
from core import accounts, cli_program, shell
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
) -> Answer:
    """Blocks for seconds, so call it outside a transaction. `instead` replaces the account's routing."""
    login = shell.login().cli_variables
    with tempfile.TemporaryDirectory(dir=home.private_folder(settings.HOME / "questions")) as name:
        pinned = routing.pinned_routing(
            config=account.config,
            account_variables=accounts.variables(account),
            shell_variables=login,
            runtime_dir=Path(name),
            instead=instead,
        )
        answer = one_shot.ask(
            question,
            program=cli_program.path(),
            variables=routing.without_routing(login),
            routing=pinned,
            folder=Path(name),
        )
    ledger.count_one_shot(account, conversation_id, answer)
    if answer.problem:
        raise NoAnswer(f"The account {account} gave no answer: {answer.problem}")
    return answer
