"""The kinds of artifact, as descriptors. A trace is of the first enabled kind that describes it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

HOSTED_URL = re.compile(r"https://claude\.ai/(?:code/|public/)?artifacts?/[\w-]+", re.ASCII)
WEB_URL = re.compile(r"https?://[^\s<>\"'`\\\x00-\x1f]+")
DOCUMENTS = (".html", ".htm", ".md", ".markdown", ".svg", ".png", ".pdf", ".csv")
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")


class ArtifactAction(Enum):
    """What an agent did with a file or an address."""

    PUBLISHED = auto()
    WROTE = auto()
    VIEWED = auto()
    NAMED = auto()  # in a command, its output or a reply; only the file's time can tell if it was written
    LINKED = auto()


@dataclass(frozen=True)
class ArtifactKind:
    name: str
    actions: tuple[ArtifactAction, ...]
    suffixes: tuple[str, ...] = ("",)
    url: re.Pattern[str] | None = None  # a kind with this is an address, and any other is a file
    is_default: bool = True

    def describes(self, action: ArtifactAction, path: str, url: str) -> bool:
        if action not in self.actions:
            return False
        if self.url:
            return bool(self.url.fullmatch(url))
        return bool(path) and path.lower().endswith(self.suffixes)


KINDS = (
    ArtifactKind("artifact-local", (ArtifactAction.PUBLISHED,)),
    ArtifactKind("artifact-hosted", (ArtifactAction.PUBLISHED, ArtifactAction.LINKED), url=HOSTED_URL),
    ArtifactKind("document", (ArtifactAction.WROTE,), DOCUMENTS),
    ArtifactKind("image", (ArtifactAction.WROTE, ArtifactAction.VIEWED), IMAGES),
    ArtifactKind("generic-url", (ArtifactAction.LINKED,), url=WEB_URL, is_default=False),
)
NAMES = [kind.name for kind in KINDS]
SUFFIXES = tuple(sorted({suffix for kind in KINDS for suffix in kind.suffixes if suffix}))


def kind_of(action: ArtifactAction, path: str, url: str, *, enabled: Collection[str]) -> str | None:
    return next(
        (kind.name for kind in KINDS if kind.name in enabled and kind.describes(action, path, url)), None
    )
