"""Finds the files in a checkout that `git status` does not report."""

import hashlib
import os
from pathlib import Path

from node.git import snapshots, wary
from node.git.repository import STAY_OUT_OF_SUBMODULES, Repository


def stamps(checkout: Repository) -> dict[str, str]:
    """Each ignored file, with a value that changes when it does. Submodules' are included.

    A folder that is ignored as a whole is one entry, which ends in a slash.
    """
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    entries = checkout.git(*status, STAY_OUT_OF_SUBMODULES).fields
    names = [entry[3:] for entry in entries if entry.startswith("!!")]
    found = {name: stamp for name in names if (stamp := deep_stamp(checkout.top / name))}
    for path in checkout.submodules():
        inner = stamps(wary.nested(checkout.top / path))
        found |= {f"{path}/{name}": stamp for name, stamp in inner.items()}
    return found


def deep_stamp(path: Path) -> str:
    """A value that changes with a file, or with any file in a folder. Empty for a folder that has none."""
    if path.is_symlink() or not path.is_dir():
        return snapshots.stamp(path)
    files = sorted(
        f"{os.path.relpath(folder, path)}/{name} {snapshots.stamp(Path(folder, name))}"
        for folder, _, names in os.walk(path)
        for name in names
    )
    return hashlib.sha256(os.fsencode("\0".join(files))).hexdigest()[:16] if files else ""


def hidden_edits(checkout: Repository) -> list[str]:
    """Tracked files that were edited after git was told to assume them unchanged, or to skip them."""
    edited = []
    for entry in checkout.git("ls-files", "-v", "--stage", "-z").fields:
        header, _, path = entry.partition("\t")
        tag, _, object_id, _ = header.split()
        file = checkout.top / path
        is_hidden = (tag.islower() or tag == "S") and file.is_file() and not file.is_symlink()
        if is_hidden and checkout.answer("hash-object", "--", path) != object_id:
            edited.append(path)
    return edited
