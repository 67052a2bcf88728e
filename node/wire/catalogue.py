"""Lists the node's operations with their types, so that a new one needs nothing more to cross a link."""

import functools
import hashlib
import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from node.operations import Node

CODE_ROOT = Path(__file__).parents[2]
PACKAGES = ("claude_code", "common", "node")  # all that a node runs
# These stay open and call back, so they are not one call and one answer.
STREAMS = {"launches.attach", "launches.listen_for_hooks", "launches.receive_telemetry"}


@dataclass(frozen=True)
class Operation:
    function: Callable[..., object]
    signature: inspect.Signature
    types: dict[str, Any]  # of each argument, and of "return"

    def perform(self, arguments: dict[str, Any]) -> object:
        """Calls it with arguments as they came over a link."""
        return self.function(
            **{
                name: msgspec.convert(sent, self.types[name], str_keys=True)
                for name, sent in arguments.items()
            }
        )


def operations_of(node: Node) -> dict[str, Operation]:
    """By names such as "git.diff"."""
    found = {}
    for subject_name, subject in vars(node).items():
        if isinstance(subject, Path | str):
            continue
        for name, member in inspect.getmembers(subject, callable):
            if not name.startswith("_") and (full_name := f"{subject_name}.{name}") not in STREAMS:
                found[full_name] = Operation(member, inspect.signature(member), typing.get_type_hints(member))
    return found


def code_files() -> list[Path]:
    every = (path for package in PACKAGES for path in (CODE_ROOT / package).rglob("*"))
    return sorted(path for path in every if path.suffix in (".py", ".json"))


@functools.cache
def code_version() -> str:
    """A digest of the node's code. Both ends must have the same, since operations have no versions."""
    digest = hashlib.sha256()
    for path in code_files():
        digest.update(bytes(path.relative_to(CODE_ROOT)) + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()[:16]
