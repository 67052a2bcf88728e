"""What a model's id says, however a provider or a gateway spells it."""

import re
from typing import NamedTuple

_VERSION = r"(\d{1,2}(?:[-.]\d{1,2})?)(?![\da-z])"
_FAMILY_FIRST = re.compile(rf"claude-([a-z]+)(?:-{_VERSION})?")
_VERSION_FIRST = re.compile(rf"claude-{_VERSION}-([a-z]+)")
_BEDROCK = re.compile(r"(?:([a-z-]+)\.)?anthropic\.claude")


class ModelName(NamedTuple):
    family: str
    version: tuple[int, ...]  # (major, minor), or empty
    is_regional: bool  # served by one region of Bedrock, which may cost more

    def __str__(self) -> str:
        return "-".join(["claude", self.family, *map(str, self.version)])


def parse(model_id: str) -> ModelName | None:
    """Reads a model's family and version.

    `us.anthropic.claude-sonnet-4-5-20250929-v1:0` is sonnet (4, 5). None for what is not Claude.
    """
    model_id = model_id.lower()
    if match := _VERSION_FIRST.search(model_id):
        digits, family = match.groups()
    elif match := _FAMILY_FIRST.search(model_id):
        family, digits = match.groups()
    else:
        return None
    version = (*map(int, re.split(r"[-.]", digits)), 0)[:2] if digits else ()
    bedrock = _BEDROCK.search(model_id)
    return ModelName(family, version, is_regional=bool(bedrock and bedrock[1] != "global"))
