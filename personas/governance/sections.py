"""The parts of a manifest that belong to apps above this one."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from common.errors import Refusal
from core.api.errors import as_refusal
from personas.governance.models import Subscription
from personas.models import Persona


@dataclass(frozen=True)
class ManifestSection:
    """Another app's part of a manifest.

    `publish` gives plain JSON, with no secret, for what these personas need.

    `apply` replaces all that the subscription brought with such a value, or with nothing when given None. It
    runs in the sync's transaction, and raises a Refusal or a ValidationError for a bad value.
    """

    key: str
    publish: Callable[[Sequence[Persona]], Any]
    apply: Callable[[Subscription, Any], None]


registered: list[ManifestSection] = []  # set in commander_site.wiring


@contextlib.contextmanager
def naming(item: str) -> Iterator[None]:
    """Makes a refusal say which item of the manifest it is about."""
    try:
        yield
    except (Refusal, ValidationError, serializers.ValidationError) as error:
        raise Refusal(f"{item}: {as_refusal(error)}") from None
