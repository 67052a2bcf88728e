"""Holds a session's prompts until its account is logged in.

A logged-out CLI looks ready, and says nothing until it has swallowed the first message.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from common.errors import Refusal
from core import accounts
from core.models import Account
from node.accounts import login_state

ASK_AGAIN_S = 4.0

_probing = ThreadPoolExecutor(max_workers=4, thread_name_prefix="login")


class LoginGate:
    def __init__(self, account_id: int | None, *, is_open: bool) -> None:
        self.is_open = is_open
        self.is_logged_out = False
        self._account_id = account_id
        self._answer: Future[bool] | None = None
        self._ask_at = 0.0

    def check(self) -> None:
        """Never blocks. When the answer cannot be had, the gate opens."""
        if self.is_open:
            return
        try:
            if self._answer is None and time.monotonic() >= self._ask_at:
                self._ask()
            elif self._answer and self._answer.done():
                answer, self._answer = self._answer, None
                self._ask_at = time.monotonic() + ASK_AGAIN_S
                self.is_open = answer.result()
        except (Refusal, Account.DoesNotExist):
            self.is_open = True
        self.is_logged_out = not self.is_open and self._ask_at > 0

    def _ask(self) -> None:
        account = Account.objects.get(pk=self._account_id or 0)
        self._answer = _probing.submit(login_state.is_logged_in, account.config, accounts.variables(account))
