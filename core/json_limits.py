"""The one check on the shape of JSON that a person or a script sends: routes, socket frames and forms.

Parsing and validating cost time and memory for each value, so the text is measured before it is parsed.
"""

import json
import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.fields import InvalidJSONInput

MAX_DEPTH = 32
MAX_LENGTH = 5000
MAX_VALUES = 100_000

# A string, even an unfinished one, or a mark that gives JSON its shape.
_TOKEN = re.compile(r'"(?>[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)


class TooComplex(ValueError):
    """The JSON is past a limit, which the message names."""


def check(text: str) -> None:
    """Raises TooComplex for JSON that is past a limit.

    Other text may pass: the parser stops at its first fault.
    """
    lengths: list[int] = []  # of the lists and objects that are open
    values = strings = 0
    for token in _TOKEN.finditer(text):
        mark = text[token.start()]
        if mark == '"':
            strings += 1
        elif mark in "[{":
            lengths.append(1)
            values += 1
            if len(lengths) > MAX_DEPTH:
                raise TooComplex(f"The JSON is nested too deeply. The limit is {MAX_DEPTH} levels.")
        elif not lengths:
            return
        elif mark == ",":
            lengths[-1] += 1
            values += 1
            if lengths[-1] > MAX_LENGTH:
                raise TooComplex(f"A list or object in the JSON has more than {MAX_LENGTH:,} entries.")
        else:
            lengths.pop()
        # An object's entry may have two strings: its name and its value.
        if values > MAX_VALUES or strings > 2 * MAX_VALUES:
            raise TooComplex(f"The JSON has more than {MAX_VALUES:,} values.")


def loads(text: str, **options: Any) -> Any:
    """`json.loads`, within the limits. Every refusal is a ValueError."""
    check(text)
    return json.loads(text, **options)


class LimitedJSONField(forms.JSONField):
    """The form field for JSON. What it refuses is shown again as it was typed."""

    def to_python(self, value: Any) -> Any:
        try:
            if isinstance(value, str):
                check(value)
            return super().to_python(value)
        except ValueError as error:  # a number of thousands of digits is one too
            raise ValidationError(str(error), code="invalid") from None

    def bound_data(self, data: Any, initial: Any) -> Any:
        try:
            if isinstance(data, str):
                check(data)
            return super().bound_data(data, initial)
        except ValueError:
            return InvalidJSONInput(data)

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return super().has_changed(initial, data)
        except ValidationError:
            return True
