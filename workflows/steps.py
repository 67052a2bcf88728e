"""A workflow's steps, and the shape that the API, the database and an export give them."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

MAX_STEPS = 20
MAX_TASK_CHARS = 5000  # so that an export of the longest list can be imported
FORMAT = 1


class Kind(models.TextChoices):
    AGENT = "agent", "A persona works"
    REVIEW = "review", "A persona reviews"
    CHECK = "check", "The project's check"
    APPROVE = "approve", "A person approves"
    PULL_REQUEST = "pull_request", "Open a pull request"
    LAND = "land", "Land"


WITH_PERSONA = (Kind.AGENT, Kind.REVIEW)
GATES = (Kind.CHECK, Kind.REVIEW, Kind.APPROVE)  # each passes one commit
DELIVERIES = (Kind.PULL_REQUEST, Kind.LAND)
FLAGS = (Kind.CHECK, Kind.APPROVE, *DELIVERIES)
SHAPES = "Give persona_id with a task, or one of check, approve, pull_request and land as true."


@dataclass(frozen=True)
class Step:
    """One entry of a workflow's list."""

    kind: Kind
    persona_id: str = ""
    task: str = ""
    is_author: bool = False  # work that is sent back comes to this step, rather than to the first author

    def as_data(self) -> dict[str, Any]:
        if self.kind not in WITH_PERSONA:
            return {self.kind.value: True}
        marks = {"verdict": self.kind == Kind.REVIEW, "author": self.is_author}
        return {"persona_id": self.persona_id, "task": self.task} | {
            name: True for name, is_set in marks.items() if is_set
        }


def parse(data: Any) -> list[Step]:
    """Reads a list of steps. A ValidationError names the step that is wrong."""
    if not isinstance(data, list) or not 0 < len(data) <= MAX_STEPS:
        raise ValidationError(f"A workflow is a list of 1 to {MAX_STEPS} steps.")
    steps = []
    for number, entry in enumerate(data, start=1):
        try:
            steps.append(_step(entry))
        except ValueError as error:
            raise ValidationError(f"Step {number} {error}") from None
    if Kind.LAND in [step.kind for step in steps[:-1]]:
        raise ValidationError("Landing must be the last step.")
    return steps


def validate(data: Any) -> None:
    parse(data)


def _step(entry: Any) -> Step:
    if not isinstance(entry, dict):
        raise ValueError(f"is not a step. {SHAPES}")
    switches = ("verdict", "author", *FLAGS)
    for name, value in entry.items():
        if name not in ("persona_id", "task", *switches):
            raise ValueError(f"has the field {str(name)[:100]}, which a step does not have. {SHAPES}")
        if not isinstance(value, bool if name in switches else str):
            raise ValueError(f"has a {name} that is not {'true or false' if name in switches else 'text'}.")
    given = {name for name, value in entry.items() if value}
    if len(given) == 1 and given <= set(FLAGS):
        return Step(Kind(given.pop()))
    if "persona_id" not in given or given & set(FLAGS):
        raise ValueError(f"must be of one kind. {SHAPES}")
    if {"verdict", "author"} <= given:
        raise ValueError("gives a verdict, so it cannot be the author too.")
    task = entry.get("task", "").replace("\r\n", "\n").strip()
    if len(task) > MAX_TASK_CHARS:
        raise ValueError(f"has a task of {len(task):,} characters, and the limit is {MAX_TASK_CHARS:,}.")
    if "\0" in task + entry["persona_id"]:
        raise ValueError("has a null character.")
    kind = Kind.REVIEW if "verdict" in given else Kind.AGENT
    return Step(kind, entry["persona_id"], task, "author" in given)


@dataclass(frozen=True)
class Definition:
    """What a run keeps of its workflow."""

    name: str
    steps: list[Step]
    max_rounds: int
    sandbox: bool = True

    @property
    def lands_on_its_check(self) -> bool:
        """Whether it lands with no person's approval after its check, which then must not be skipped."""
        deciding = [step.kind for step in self.steps if step.kind in (Kind.CHECK, Kind.APPROVE, Kind.LAND)]
        return deciding[-2:] == [Kind.CHECK, Kind.LAND]

    def as_data(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.name,
            "steps": [step.as_data() for step in self.steps],
            "max_rounds": self.max_rounds,
            "sandbox": self.sandbox,
        }

    @classmethod
    def of(cls, data: dict[str, Any]) -> "Definition":
        return cls(data["name"], list(map(_step, data["steps"])), data["max_rounds"], data["sandbox"])
