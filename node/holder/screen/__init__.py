"""An emulated screen. This package alone touches libghostty-vt, whose interface is still young."""

from .emulator import Screen

__all__ = ["Screen"]
