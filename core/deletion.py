"""Lets apps above this one refuse the deletion of a row that they depend on."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.db import models

Step = Callable[[Any], None]

_guards: dict[type[models.Model], list[Step]] = defaultdict(list)


def guard(model: type[models.Model], check: Step) -> None:
    """`check(row)` raises a Refusal if the row must stay."""
    _guards[model].append(check)


def check(row: models.Model) -> None:
    for step in _guards[type(row)]:
        step(row)
