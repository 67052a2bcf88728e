"""What a comparison reports, and how it takes turns with its peer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

MB = 1_000_000

Sample = TypeVar("Sample")


class PeerMissing(Exception):
    """The program to compare with is not installed. The message says how to get it."""


@dataclass(frozen=True, kw_only=True)
class Figure:
    """Commander's value beside a peer's. The bounds apply to their ratio."""

    what: str
    unit: str
    value: float
    peer: str
    peer_value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.peer_value

    @property
    def meets_target(self) -> bool:
        too_high = self.at_most is not None and self.ratio > self.at_most
        too_low = self.at_least is not None and self.ratio < self.at_least
        return not (too_high or too_low)

    def __str__(self) -> str:
        line = (
            f"{self.what}: {self.value:.3g} {self.unit}; "
            f"{self.peer}: {self.peer_value:.3g} {self.unit}; ratio {self.ratio:.2f}"
        )
        bounds = {"at most": self.at_most, "at least": self.at_least}
        target = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        return f"{line} ({target}: {'met' if self.meets_target else 'MISSED'})" if target else line


def take_turns(
    ours: Callable[[], Sample], theirs: Callable[[], Sample], *, rounds: int
) -> tuple[list[Sample], list[Sample]]:
    """Alternates the two, so that other load on the machine falls on both. A first round warms up."""
    our_samples: list[Sample] = []
    their_samples: list[Sample] = []
    turns = [(ours, our_samples), (theirs, their_samples)]
    for _ in range(rounds + 1):
        for measure, samples in turns:
            samples.append(measure())
        turns.reverse()
    return our_samples[1:], their_samples[1:]
