"""Finds out in the background whether a launch's account is logged in.

A logged-out CLI looks ready, and says nothing until it has swallowed the first message.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from common.errors import Refusal
from node.accounts import login_state
from node.observing.data import RequiredLogin

ASK_AGAIN_S = 4.0

_asking = ThreadPoolExecutor(max_workers=4, thread_name_prefix="login")


class LoginCheck:
    def __init__(self, login: RequiredLogin | None, on_answer: Callable[[], None]) -> None:
        self._login = login
        self._on_answer = on_answer
        self._is_logged_in = None if login else True
        self._question: Future[bool] | None = None
        self._ask_at = 0.0

    def is_logged_in(self) -> bool | None:
        """The latest answer, or None before the first. It is yes when no answer can be had."""
        if self._question and self._question.done():
            question, self._question = self._question, None
            self._ask_at = time.monotonic() + ASK_AGAIN_S
            try:
                self._is_logged_in = question.result()
            except Refusal:
                self._is_logged_in = True
        if self._login and not (self._is_logged_in or self._question) and time.monotonic() >= self._ask_at:
            self._question = _asking.submit(
                login_state.is_logged_in, self._login.config, self._login.variables
            )
            self._question.add_done_callback(lambda _: self._on_answer())
        return self._is_logged_in
