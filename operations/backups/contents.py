"""Which of the home's files belong in a backup. Whatever is not named here does."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings

from core import upgrades
from node.holder import mark
from transcripts.mirror import places as mirror_places

STAGING_PREFIX = "backup-staging-"
KEYS = "encryption.key*"
LEFT_OUT = (
    *("*.lock", "server.json", "run", "runtime", "questions", "mcp-refreshes"),  # a running server's
    "steps-v*",  # the checks that this machine runs
    *("scan.json*", "prices.json", "thumbnails", "looks", "comparisons", "bundles"),  # made again
    *(KEYS, "secret.key", "*.token", "accounts"),  # credentials
    *("commander.sqlite3*", upgrades.FOLDER, f"{STAGING_PREFIX}*", "*.tar.zst", "*.part"),
    *("worktrees", "worktrees-throwaway", "dev"),  # git's own, and the second instance
)


def top_level() -> list[Path]:
    entries = sorted(Path(settings.HOME).iterdir())
    return [entry for entry in entries if not any(fnmatch(entry.name, pattern) for pattern in LEFT_OUT)]


def files() -> Iterator[Path]:
    """The files to back up.

    Links are followed, since people link the archive to a bigger disk, and skills to their repository.
    """
    for entry in top_level():
        for path in _walk(entry, ancestors=()):
            # With a terminal's mark, a restored copy would end the original's agents as its own orphans.
            if (entry.name, path.name) != ("terminals", mark.FILE_NAME):
                yield path


def _walk(path: Path, ancestors: tuple[str, ...]) -> Iterator[Path]:
    if mirror_places.is_fetched_again(path):
        return
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path) and (real := os.path.realpath(path)) not in ancestors:
        try:
            children = sorted(path.iterdir())
        except FileNotFoundError:
            return
        for child in children:
            yield from _walk(child, (*ancestors, real))
