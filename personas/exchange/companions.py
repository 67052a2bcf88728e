"""Files of a higher app's, such as workflows, that are exported and imported with the personas."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, field

from claude_code.definitions import frontmatter
from claude_code.definitions.frontmatter import MarkdownFile, Unreadable
from core import audit


@dataclass
class ImportedFile:
    file: str
    persona_id: str  # for a companion's file, its kind and its id
    before: str  # as an export; empty for a new one
    after: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def action(self) -> str:
        return "create" if not self.before else "unchanged" if self.before == self.after else "update"

    def diff(self) -> list[str]:
        lines = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), lineterm="", n=2)
        return list(lines)[2:]


@dataclass(frozen=True)
class Companion:
    """One kind of such file. It is imported after the personas, so it may name them."""

    format_key: str  # the field of the frontmatter that marks it
    exported: Callable[[], dict[str, str]]  # each file's text, by its path
    apply: Callable[[audit.Actor, str, MarkdownFile], ImportedFile]


registered: list[Companion] = []  # set in commander_site.wiring


def exported() -> dict[str, str]:
    return {path: text for companion in registered for path, text in companion.exported().items()}


def claim(content: bytes) -> tuple[Companion, MarkdownFile] | None:
    """The companion whose file this is, with the file as it was read."""
    for companion in registered:
        if f"{companion.format_key}:".encode() in content:
            document = frontmatter.parse(content)
            if document.yaml_problem:
                raise Unreadable(f"has frontmatter that is not YAML ({document.yaml_problem}).")
            if companion.format_key in document.fields:
                return companion, document
    return None
