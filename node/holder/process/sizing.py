"""Decides whose window sets the terminal's size."""

from ..protocol import clamp_size


class Sizing:
    """The terminal's size and its owner.

    The last viewer to type or claim owns the size; before that, the earliest with a wish.

    Viewers are known by any number that is unique among those connected.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.owner: int | None = None
        self._ever_claimed = False
        self._wishes: dict[int, tuple[int, int] | None] = {}  # in order of connection

    def join(self, viewer: int) -> None:
        self._wishes[viewer] = None

    def leave(self, viewer: int) -> None:
        """Forgets a viewer. Never changes the size: an heir's wish applies from its next resize."""
        del self._wishes[viewer]
        if self.owner == viewer:
            self.owner = None if self._ever_claimed else self._earliest_with_wish()

    def wish(self, viewer: int, cols: int, rows: int) -> None:
        size = self._wishes[viewer] = clamp_size(cols, rows)
        if not self._ever_claimed:
            self.owner = self._earliest_with_wish()
        if self.owner == viewer:
            self.size = size

    def claim(self, viewer: int) -> None:
        self._ever_claimed = True
        self.owner = viewer
        self.size = self._wishes[viewer] or self.size

    def _earliest_with_wish(self) -> int | None:
        return next((viewer for viewer, wish in self._wishes.items() if wish), None)
