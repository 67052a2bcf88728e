"""What the API charges for one request: its tokens, and the terms on which it was served.

A first scan makes these for every response, and structs are far quicker to make than dataclasses.
"""

from enum import IntFlag
from typing import NamedTuple

import msgspec


class Terms(IntFlag):
    """What a request's price or its place in a report depends on. The ledger stores these values."""

    USUAL = 0
    FAST = 1
    US_ONLY = 2
    UNSPLIT_CACHE = 4  # its cache writes do not say how long they live
    SIDE = 8  # no transcript has it as a response
    REGIONAL = 16  # asked of one region of Bedrock, which the response's own model name does not tell
    MADE_UP = 32  # the sum of any number of requests, so it has no size of prompt

    @property
    def place(self) -> "Terms":
        """Those of these terms that say where the request was served."""
        return self & (Terms.US_ONLY | Terms.REGIONAL)


class Tokens(NamedTuple):
    """Counts of tokens, one for each rate."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0

    @property
    def cache_write(self) -> int:
        return self.cache_write_5m + self.cache_write_1h

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write_5m + self.cache_write_1h

    def plus(self, other: "Tokens", *, times: int = 1) -> "Tokens":
        return Tokens._make([own + times * more for own, more in zip(self, other, strict=True)])


class Charge(msgspec.Struct, frozen=True, order=True, gc=False, array_like=True):
    """The tokens that one model used."""

    model: str
    tokens: Tokens


class Bill(msgspec.Struct, frozen=True, order=True, gc=False):
    """All that one request is charged for."""

    charges: tuple[Charge, ...]  # the response's own, then any advisor's
    searches: int = 0
    terms: Terms = Terms.USUAL

    @property
    def own(self) -> Charge:
        """The charge of the model that answered."""
        return self.charges[0]

    @property
    def output_tokens(self) -> int:
        return sum(charge.tokens.output for charge in self.charges)

    @property
    def all_tokens(self) -> int:
        return sum(sum(charge.tokens) for charge in self.charges)


def fuller(first: Bill, second: Bill) -> Bill:
    """The more complete of two bills for one response, whichever of them came first.

    Output decides first: when a response falls back to another model, its prompt may be counted smaller.
    """
    if first == second:
        return first
    if more_output := first.output_tokens - second.output_tokens:
        return first if more_output > 0 else second
    return max(first, second, key=lambda bill: (bill.all_tokens, bill))
