"""What a persona's fields may hold, whoever writes them."""

import re
import unicodedata
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator

from claude_code.launching import tools

COLOUR = re.compile(
    r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]+|(?:rgb|hsl)a?\((?:[\d.,%/ +-]|deg)+\)", re.I | re.A
)
MAX_DESCRIPTION = 16_000
MAX_TAGS = 32
MAX_TAG_LENGTH = 64
MAX_BUDGET_USD = 1_000_000
LARGEST_NUMBER = 1_000_000_000
SMALL_NUMBER = [MinValueValidator(-LARGEST_NUMBER), MaxValueValidator(LARGEST_NUMBER)]


def safe_colour(value: str) -> str:
    """The colour, if it is safe to render. A row may have been written behind Commander's back."""
    return value if COLOUR.fullmatch(value) else ""


def colour(value: str) -> None:
    if not safe_colour(value):
        raise ValidationError("This is not a colour. Write it as #5b5bd6, teal, rgb(…) or hsl(…).")


def persona_id(value: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", value):
        raise ValidationError("Use lower-case letters, digits, - and _, as in code-reviewer.")


def storable(value: str) -> None:
    if re.search(r"[\x00\ud800-\udfff]", value):
        raise ValidationError("It has a NUL or half of a Unicode character. Remove that.")


def one_line(value: str) -> None:
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in value):
        raise ValidationError("Give one line of text, with no control characters.")


def model_name(value: str) -> None:
    if value.startswith("-") or not value.isprintable() or " " in value:
        raise ValidationError("This is not a model's name. Write it as sonnet, or as claude-sonnet-5.")


def budget(value: float) -> None:
    if not 0 <= value <= MAX_BUDGET_USD:  # NaN fails too
        raise ValidationError(f"Give a number of US dollars from 0 to {MAX_BUDGET_USD:,}, such as 2.50.")


def description(value: str) -> None:
    storable(value)
    if len(value) > MAX_DESCRIPTION:
        raise ValidationError(f"It has {len(value)} characters, and the limit is {MAX_DESCRIPTION}.")


def prompt(value: str) -> None:
    storable(value)
    if (size := len(value.encode())) > settings.PERSONA_MAX_PROMPT_BYTES:
        raise ValidationError(
            f"The prompt has {size} bytes, and the limit is {settings.PERSONA_MAX_PROMPT_BYTES} "
            "(PERSONA_MAX_PROMPT_BYTES). Shorten it, or move part of it to a skill pack."
        )


def tags(value: Any) -> None:
    is_list = isinstance(value, list) and len(value) <= MAX_TAGS
    if not is_list or not all(isinstance(tag, str) and 0 < len(tag) <= MAX_TAG_LENGTH for tag in value):
        raise ValidationError(f"Give a list of at most {MAX_TAGS} tags of up to {MAX_TAG_LENGTH} characters.")
    for tag in value:
        one_line(tag)


def tool_list(value: Any) -> None:
    try:
        if tools.parse(value) != value:
            raise ValueError("Give a list with one tool in each item, and none twice.")
    except ValueError as error:
        raise ValidationError(str(error)) from None
