"""Loads the libghostty-vt that pyghostty ships, and makes the C values that are passed to it.

pyghostty itself is never imported, since that parses the library's headers again each time.
"""

import importlib.util
import os
import sys
from typing import Any

from . import declarations


class EmulatorError(RuntimeError):
    """A call into the library failed."""


def _library_path() -> str:
    package = importlib.util.find_spec("pyghostty")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("pyghostty is not installed.", name="pyghostty")
    suffix = "dylib" if sys.platform == "darwin" else "so"
    return os.path.join(os.path.dirname(package.origin), "_lib", f"libghostty-vt.{suffix}")


ffi: Any = declarations.ffi
lib: Any = ffi.dlopen(_library_path())


def check(result: int, what: str) -> None:
    if result != lib.GHOSTTY_SUCCESS:
        raise EmulatorError(f"libghostty-vt answered {result} for: {what}")


def new(name: str, value: object = None) -> Any:
    """A pointer to a new value of the named type."""
    return ffi.new(f"{name}*", value)


def new_sized(name: str, **fields: object) -> Any:
    """A pointer to a new struct whose first field is its own size."""
    return new(name, {"size": ffi.sizeof(name), **fields})
