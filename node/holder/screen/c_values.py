"""Makes the C values that are passed to libghostty-vt.

cffi reads all of the library's type names again for each type that it is asked for, which takes 10 ms. So
the usual types are asked for at once, as the arguments of one function.
"""

from typing import Any

from pyghostty._ffi import ffi

GRID_REF_FUNCTION = "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyGridRef*)"
_NAMES = (
    *("bool*", "int*", "size_t*", "uint8_t*", "uint8_t**", "uint16_t*", "uint32_t*", "uint64_t*"),
    *("GhosttyColorRgb*", "GhosttyFormatter*", "GhosttyGridRef*", "GhosttyPointS*", "GhosttyString*"),
    *("GhosttyMouseEncoder*", "GhosttyMouseEncoderSize*", "GhosttyMouseEvent*", "GhosttySnapshotDecoder*"),
    *("GhosttyStyle*", "GhosttyTerminal*", "GhosttyTerminalModeConfig*", GRID_REF_FUNCTION),
)
_parsed = dict(zip(_NAMES, ffi.typeof(f"void(*)({', '.join(_NAMES)})").args, strict=True))


def c_type(name: str) -> Any:
    return _parsed.get(name) or ffi.typeof(name)


def new(name: str, value: object = None) -> Any:
    """A pointer to a new value of the named type."""
    return ffi.new(c_type(f"{name}*"), value)


def new_sized(name: str, **fields: int) -> Any:
    """A pointer to a new struct whose first field is its own size."""
    return new(name, {"size": ffi.sizeof(c_type(f"{name}*").item), **fields})
