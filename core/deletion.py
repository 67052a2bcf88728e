"""The one list of what a deletion takes with it. Admin, the console and the API all show this list.

Each app declares, in its `deletions.py`, which of its rows people can delete and how its rows depend on
others. A test fails for a relation that no app has declared.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Q, QuerySet

from claude_code.transcript.messages import readable
from common.errors import Refusal
from core import roles, transactions

MAX_NAMED = 10
MAX_NAME_CHARS = 100

Rows = QuerySet[Any]
Step = Callable[[Any], None]


class Consequence(StrEnum):
    DELETED = "deleted"
    BROKEN = "broken"
    CHANGED = "changed"

    @property
    def heading(self) -> str:
        return {"deleted": "Also deleted", "broken": "Stops working", "changed": "Stays, but changes"}[self]


@dataclass(frozen=True)
class Deletable:
    """A kind of row that people can delete."""

    kind: str  # its name in the API
    model: type[models.Model]
    summary: str  # what happens to the thing itself, and what stays
    entitlement: str = roles.ADMINISTER
    key: str = "pk"  # the field by which its DELETE route finds it
    visible: Callable[[User], Rows] | None = None  # if a user may not delete all of them


@dataclass(frozen=True)
class Dependants:
    """Rows that refer to a deleted row, and what becomes of them."""

    reference: str  # the field that refers to it, as "app.Model.field"
    outcome: Consequence
    label: str
    where: Q = field(default_factory=Q)
    name: Callable[[Any], str] | None = str  # None if only their number is of interest
    # For a field that is no foreign key: the model that it refers to, and the filter that finds them.
    target: type[models.Model] | None = None
    matching: Callable[[Rows], Q] | None = None

    @property
    def model_field(self) -> Any:
        label, _, name = self.reference.rpartition(".")
        return apps.get_model(label)._meta.get_field(name)

    def of(self, deleted: Rows) -> Rows:
        own = self.model_field
        link = self.matching(deleted) if self.matching else Q(**{f"{own.name}__in": deleted.values("pk")})
        found: Rows = own.model._default_manager.filter(link, self.where)
        return found


@dataclass(frozen=True)
class Unlisted:
    """References whose fate a person need not be told."""

    references: list[str]  # each as "app.Model.field"
    because: str


Declaration = Deletable | Dependants | Unlisted


@dataclass(frozen=True)
class Effect:
    """One line of the list."""

    outcome: Consequence
    label: str
    count: int
    names: list[str]  # of the first few


@dataclass(frozen=True)
class Preview:
    name: str
    summary: str
    in_use: str | None  # why the deletion would be refused, if something still needs the row
    effects: list[Effect]


deletables: dict[str, Deletable] = {}
dependants: dict[type[models.Model], list[Dependants]] = defaultdict(list)
unlisted: dict[str, str] = {}
# A guard raises a Refusal if the row must stay.
guards: dict[type[models.Model], list[Step]] = {}  # set in commander_site.wiring


def declare(declarations: list[Declaration]) -> None:
    for declared in declarations:
        if isinstance(declared, Deletable):
            deletables[declared.kind] = declared
        elif isinstance(declared, Unlisted):
            unlisted.update(dict.fromkeys(declared.references, declared.because))
        else:
            dependants[declared.target or declared.model_field.related_model].append(declared)


def check(row: models.Model) -> None:
    for step in guards.get(type(row), []):
        step(row)


def preview(row: models.Model) -> Preview:
    """What deleting `row` would do. It changes nothing."""
    model = type(row)
    summary = next(declared.summary for declared in deletables.values() if declared.model is model)
    effects = _effects(model._default_manager.filter(pk=row.pk))
    in_order = sorted(effects, key=lambda effect: list(Consequence).index(effect.outcome))
    return Preview(str(row), summary, _refusal(row), in_order)


def _refusal(row: models.Model) -> str | None:
    try:
        _rehearse(row)
    except Refusal as refusal:
        return str(refusal)
    return None


@transactions.atomic
def _rehearse(row: models.Model) -> None:
    check(row)
    transaction.set_rollback(True)  # a guard may also arrange for files to go at the commit


def _effects(deleted: Rows, gone: tuple[Rows, ...] = ()) -> Iterator[Effect]:
    """The lines of a deletion's list.

    `gone` has the other rows that this deletion takes, which are not also listed as changed.
    """
    found = [(declared, declared.of(deleted)) for declared in dependants[deleted.model]]
    gone += (deleted, *(rows for declared, rows in found if declared.outcome is Consequence.DELETED))
    for declared, rows in found:
        if declared.outcome is not Consequence.DELETED:
            for others in gone:
                if others.model is rows.model:
                    rows = rows.exclude(pk__in=others.values("pk"))
        if count := rows.count():
            names = [declared.name(row) for row in rows[:MAX_NAMED]] if declared.name else []
            shown = [readable(name, MAX_NAME_CHARS) for name in names]
            yield Effect(declared.outcome, declared.label, count, shown)
            if declared.outcome is Consequence.DELETED:
                yield from _effects(rows, gone)
