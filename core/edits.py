"""Merges one person's edits into a row that someone else may have saved meanwhile.

Admin's forms (`core.admin.stale_forms`) and the API's PATCH routes (`core.api.clashes`) both decide here.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

Values = Mapping[str, Any]
Path = tuple[str, ...]


@dataclass(frozen=True)
class Clash:
    """A value that both people changed, to different things. None stands for one that is absent."""

    path: Path
    stored: Any
    typed: Any


@dataclass(frozen=True)
class Merged:
    """The stored values with the edits applied. Where there is a clash, `values` has the typed value."""

    values: dict[str, Any]
    clashes: list[Clash]


def merge(*, loaded: Values, typed: Values, stored: Values, dropped: Collection[Path] = ()) -> Merged:
    """Applies the differences between `loaded` and `typed` to `stored`.

    Maps inside the values are merged key by key. `dropped` names the edits that their author has given up.
    """
    clashes: list[Clash] = []

    def merged(path: Path, before: Any, mine: Any, theirs: Any) -> Any:
        if mine == before or path in dropped:
            return theirs
        if all(isinstance(value, Mapping) for value in (before, mine, theirs)):
            inner = {
                key: merged((*path, key), before.get(key), mine.get(key), theirs.get(key))
                for key in {**theirs, **mine}
            }
            return {key: value for key, value in inner.items() if value is not None}
        if theirs not in (before, mine):
            clashes.append(Clash(path, stored=theirs, typed=mine))
        return mine

    return Merged(dict(merged((), loaded, typed, stored)), clashes)
