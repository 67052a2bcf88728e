"""Reads the YAML of a frontmatter block, within bounds."""

import json
import re
from typing import Any

import yaml

MAX_EXPANDED_CHARACTERS = 512 * 1024
# The CLI reads YAML 1.2, in which `yes`, `1:30` and dates are text. PyYAML's own rules are those of 1.1.
CLI_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*)",
    "float": r"[-+]?[0-9]+\.[0-9]+",
    "merge": r"<<",
}


class RepeatedField(Exception):
    """A field is given twice. The argument is its name."""


class StrictLoader(yaml.SafeLoader):
    """A YAML loader that refuses aliases, and a field that is given twice."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        require_distinct([str(key.value) for key, _ in node.value])
        return super().construct_mapping(node, deep)


class CliLoader(yaml.SafeLoader):
    """A YAML loader like the CLI's: aliases work, the last of two fields wins, and odd tags are ignored."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_document(self, node: Any) -> Any:
        if _expanded_size(node, {}) > MAX_EXPANDED_CHARACTERS:
            raise yaml.YAMLError("its aliases (*name) expand too far")
        return super().construct_document(node)


StrictLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)
CliLoader.add_multi_constructor("!", lambda loader, tag, node: loader.construct_scalar(node))
for _tag, _pattern in CLI_SCALARS.items():
    CliLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)

Loader = type[StrictLoader] | type[CliLoader]


def _expanded_size(node: yaml.Node, known: dict[int, int]) -> int:
    if id(node) not in known:
        if isinstance(node, yaml.ScalarNode):
            size = len(node.value)
        elif isinstance(node, yaml.MappingNode):
            size = sum(_expanded_size(part, known) for pair in node.value for part in pair)
        else:
            size = sum(_expanded_size(item, known) for item in node.value)
        known[id(node)] = size + 1
    return known[id(node)]


def require_distinct(keys: list[str]) -> None:
    seen = set()
    for key in keys:
        if key in seen:
            raise RepeatedField(key)
        seen.add(key)


def mapping(text: str, loader: Loader) -> dict[str, Any]:
    """Parses a YAML map. Raises YAMLError unless JSON can hold all of its values."""
    try:
        value = yaml.load(text, loader)
        json.dumps(value, ensure_ascii=False).encode()  # an escape or a tag can spell what no database stores
    except (RecursionError, ValueError, TypeError, LookupError, OverflowError, AttributeError):
        raise yaml.YAMLError("it has a value that is not text, a number, a list or a map") from None
    if not isinstance(value, dict | None):
        raise yaml.YAMLError("it is not a list of `name: value` lines")
    return {str(key): item for key, item in (value or {}).items()}
