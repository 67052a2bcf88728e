"""Settings that admins edit. Each is declared once, in the `options.py` of the app that reads it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic, TypeVar, cast

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from common.errors import NotFound
from core import audit, changes, kept_queries
from core.json_limits import LimitedJSONField
from core.models import Setting

Value = TypeVar("Value")

TOPIC = "settings"
LARGEST_NUMBER = 10**12

_stored_json = kept_queries.rows_of(lambda key: Setting.objects.filter(key=key).values_list("value"))


@dataclass(frozen=True)
class Option(Generic[Value]):
    """A setting. Its type is that of its default: bool, int, float, str, list or dict."""

    key: str
    default: Value
    help: str
    minimum: int = 0
    maximum: int = LARGEST_NUMBER
    choices: tuple[str, ...] = ()
    check: Callable[[Any], object] | None = None  # raises a ValidationError or a Refusal

    def get(self) -> Value:
        stored = next((json.loads(text) for (text,) in _stored_json(self.key) if text is not None), None)
        return self.default if stored is None else cast(Value, stored)

    def form_field(self) -> forms.Field:
        if isinstance(self.default, bool):
            return forms.BooleanField(required=False)
        if isinstance(self.default, int):
            return forms.IntegerField(min_value=self.minimum, max_value=self.maximum)
        if isinstance(self.default, float):
            return forms.FloatField(min_value=self.minimum, max_value=self.maximum)
        if self.choices:
            return forms.ChoiceField(choices=[(choice, choice) for choice in self.choices])
        if isinstance(self.default, str):
            return forms.CharField(required=False)
        return LimitedJSONField(required=False)

    def validate(self, value: object) -> None:
        kind = type(self.default)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise ValidationError(f"{self.key} must be of type {kind.__name__}.")
        self.form_field().clean(value)
        if self.check:
            self.check(value)


VERSION_TTL_MS = Option(
    "cc_version_ttl_ms",
    6 * 3600 * 1000,
    "How long a detected Claude Code version is trusted, in milliseconds.",
)

declared: dict[str, Option[Any]] = {}  # by key; set in commander_site.wiring


def found_in(*modules: ModuleType) -> dict[str, Option[Any]]:
    """The options that these modules define, by key."""
    values = (value for module in modules for value in vars(module).values())
    return {value.key: value for value in values if isinstance(value, Option)}


def seed() -> None:
    missing = declared.keys() - set(Setting.objects.values_list("key", flat=True))
    Setting.objects.bulk_create([Setting(key=key) for key in missing], ignore_conflicts=True)


@transaction.atomic
def change(*, actor: audit.Actor, key: str, value: object) -> None:
    """Sets a setting. None restores its default."""
    if key not in declared:
        raise NotFound(f"There is no setting named {key!r}.")
    if value is not None:
        declared[key].validate(value)
    Setting.objects.update_or_create(key=key, defaults={"value": value})
    audit.record(actor, "setting.change", key, value=value)
    changes.announce(TOPIC)
