"""When an account's folder moves, as after a restore on another machine, what is kept of it follows."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from core import changes
from core.models import Account
from transcripts.models import HISTORY_TOPIC, TRANSCRIPTS_TOPIC, ScannedRoot, TranscriptFile
from transcripts.scanning import readers


@dataclass(frozen=True)
class _Move:
    old: Path
    new: Path
    in_use: list[Path]

    def destinations(self, paths: Iterable[Path]) -> dict[Path, Path]:
        return {
            path: self.new / path.relative_to(self.old)
            for path in paths
            if path.is_relative_to(self.old) and not any(map(path.is_relative_to, self.in_use))
        }


def follow(roots: dict[str, list[Account]]) -> bool:
    """Returns whether any folder had moved. Call it under the scan lock. It is repeated after a crash."""
    scanned = dict(ScannedRoot.objects.values_list("account", "path"))
    has_moved = False
    for root, accounts in roots.items():
        for account in accounts:
            if (before := scanned.get(account.pk)) == root:
                continue
            if before:
                _carry(_Move(Path(before), Path(root), in_use=list(map(Path, roots))))
                has_moved = True
            ScannedRoot.objects.update_or_create(account=account, defaults={"path": root})
    return has_moved


def _carry(move: _Move) -> None:
    """The rows keep their cursors and search entries. A path that is already known keeps its own."""
    for follower in readers.followers:
        follower.run(move.destinations)
    known = set(map(Path, TranscriptFile.objects.values_list("path", flat=True)))
    for path, moved in move.destinations(known).items():
        if moved not in known:
            TranscriptFile.objects.filter(path=path).update(path=str(moved))
    changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)
