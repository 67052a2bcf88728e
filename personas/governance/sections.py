"""The parts of a manifest that belong to apps above this one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from personas.governance.models import Subscription
from personas.models import Persona


@dataclass(frozen=True)
class ManifestSection:
    """`publish` gives plain JSON, with no secret, for what these personas need.

    `apply` replaces all that the subscription brought with such a value, or with nothing when given None. It
    runs in the sync's transaction, and raises a Refusal or a ValidationError for a bad value.
    """

    key: str
    publish: Callable[[Sequence[Persona]], Any]
    apply: Callable[[Subscription, Any], None]


registered: list[ManifestSection] = []


def register(section: ManifestSection) -> None:
    registered.append(section)
