"""What an evaluation compares. It keeps its own copy, so that later edits change no run."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Variant:
    label: str
    prompt: str
    model: str  # empty for the account's default
    version: int | None = None  # None for a text that is no version


@dataclass(frozen=True)
class CaseCopy:
    name: str
    project_id: int | None
    project_name: str
    base: str
    task: str
    check_command: str
    hidden_files: dict[str, str] = field(default_factory=dict)
    hidden_commit: str = ""
    hidden_paths: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Definition:
    """The first variant is the baseline. `role` and `layers` are the rest of the persona, as a session's."""

    variants: list[Variant]
    cases: list[CaseCopy]
    role: dict[str, Any]
    layers: dict[str, dict[str, Any]]

    @property
    def stored(self) -> dict[str, Any]:
        return {"format": FORMAT, **dataclasses.asdict(self)}

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "Definition":
        variants = [Variant(**variant) for variant in stored["variants"]]
        return cls(variants, [CaseCopy(**case) for case in stored["cases"]], stored["role"], stored["layers"])
