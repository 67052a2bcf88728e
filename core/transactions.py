"""Keeps the wait for a host out of transactions. On SQLite, an open one blocks every other writer."""

import functools
import logging
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from django.db import connections, transaction

from common.errors import Refusal

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_QUESTIONS = 200

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers of hosts", default=None)


class HostCalledInTransaction(Exception):
    """A fault in Commander. It is logged, and the tests fail on that."""


class _Unasked(BaseException):
    """Unwinds a transaction, past any `except Exception` in it."""

    def __init__(self, key: Hashable, ask: Callable[[], object]) -> None:
        self.key, self.ask = key, ask


def atomic(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """As `transaction.atomic`, for a function that may have to ask a host before it changes anything else.

    At each new question, the transaction is rolled back, the host is asked, and `work` runs again.
    """

    @functools.wraps(work)
    def in_transaction(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if is_open():  # only the outermost can be left
            with transaction.atomic():
                return work(*args, **kwargs)
        answers: dict[Hashable, Any] = {}
        while True:
            try:
                with transaction.atomic():
                    token = _answers.set(answers)
                    try:
                        return work(*args, **kwargs)
                    finally:
                        _answers.reset(token)
            except _Unasked as question:
                try:
                    answers[question.key] = question.ask()
                except Refusal as refusal:
                    answers[question.key] = refusal

    return in_transaction


def is_open() -> bool:
    """Whether this thread is in a transaction, other than the one that Django puts around a test."""
    blocks = (block for one in connections.all(initialized_only=True) for block in one.atomic_blocks)
    return any(not getattr(block, "_from_testcase", False) for block in blocks)


def outside(key: Hashable, ask: Callable[[], Result]) -> Result:
    """The answer of `ask`, which waits for a host. `key` must be the same each time that `work` runs."""
    if not is_open():
        return ask()
    answers = _answers.get()
    if answers is None or (key not in answers and len(answers) >= MAX_QUESTIONS):
        try:
            raise HostCalledInTransaction("Ask before the transaction, or use core.transactions.atomic.")
        except HostCalledInTransaction:
            logger.exception("A host is called inside a transaction", stack_info=True)
        return ask()
    if key not in answers:
        raise _Unasked(key, ask)
    if isinstance(answers[key], Refusal):
        raise answers[key]
    answer: Result = answers[key]
    return answer
