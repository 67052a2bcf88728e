"""Looks at a working folder through a private index and object store, so that the repository is only read."""

import contextlib
import dataclasses
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from node.git.data import MAX_FILES, Snapshot
from node.git.repository import Repository, listing

MAX_FILE_BYTES = 1 << 20
MAX_SNAPSHOT_BYTES = 32 << 20
MAX_STAMPS = 50_000


def untouched(snapshot: Snapshot, top: Path) -> set[str]:
    """The changes that the snapshot had already, and that are still as they were."""
    return {path for path, then in json.loads(snapshot.stamps).items() if stamp(top / path) == then}


@contextlib.contextmanager
def aside(repository: Repository, *, store: Path | None = None, keeps: bool = False) -> Iterator[Repository]:
    """Gives the same checkout with a private index. `store` is read too, and written if `keeps`."""
    with tempfile.TemporaryDirectory(prefix="commander-git-") as scratch:
        index = Path(scratch) / "index"
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(repository.own_file("index"), index)  # its time tells git which entries to doubt
        if store and keeps:
            private = repository.writing_to(store)
        else:
            private = repository.writing_to(Path(scratch), [store] if store else [])
        # Writing any index runs a hook. LFS's filter stores each file that it reads, and installs hooks.
        settings = {"core.splitIndex": "false", "core.hooksPath": os.devnull, "lfs.storage": f"{scratch}/lfs"}
        variables = {"GIT_INDEX_FILE": str(index), "GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        yield dataclasses.replace(private, variables={**private.variables, **variables})


def size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0


def stamp(path: Path) -> str:
    try:
        facts = path.lstat()
    except OSError:
        return "absent"
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def take(repository: Repository, store: Path) -> Snapshot:
    head = repository.require_commit()
    copied: list[str] = []
    stamps: dict[str, str] = {}
    room = MAX_SNAPSHOT_BYTES
    with aside(repository) as private:
        uncommitted = private.uncommitted()
    for name in uncommitted[:MAX_STAMPS]:
        path = repository.top / name
        if len(copied) < MAX_FILES and size(path) <= min(room, MAX_FILE_BYTES) and not path.is_dir():
            copied.append(name)
            room -= size(path)
        stamps[name] = stamp(path)
    if not copied:
        return Snapshot(head, stamps=json.dumps(stamps))
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    with aside(repository, store=store, keeps=True) as private:
        private.git("read-tree", head)
        private.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing(copied))
        return Snapshot(head, private.git("write-tree").text, json.dumps(stamps), store.name)
