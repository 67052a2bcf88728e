"""`node.files`: reading the files that an agent names, and giving it others."""

from pathlib import Path

from common.files import writing
from node.files import attachments, edits, serving
from node.files.data import RootChoice, Roots


class Files:
    def __init__(self, home: Path) -> None:
        self._home = home

    checked_path = staticmethod(serving.checked_path)
    read = staticmethod(serving.read)
    readable = staticmethod(serving.readable)
    changed_at = staticmethod(serving.changed_at)
    is_through_link = staticmethod(serving.is_through_link)
    is_gone = staticmethod(serving.is_gone)
    gone = staticmethod(serving.gone)
    proposed_patch = staticmethod(edits.proposed_patch)
    context_file = staticmethod(attachments.context_file)

    def roots(self, choice: RootChoice) -> Roots:
        return serving.find_roots(choice, self._home)

    def put_screenshot(self, name: str, content: bytes) -> str:
        """Puts an image where agents can read it, and returns its path."""
        return attachments.put(self._home / "screenshots" / Path(name).name, content)

    def remove_screenshot(self, name: str) -> None:
        with writing():
            (self._home / "screenshots" / Path(name).name).unlink(missing_ok=True)
