"""Compares a host's transcripts with the server's copy of them."""

import contextlib


def mirror_of(far):
    return far.commander.home / f"hosts/{far.id}/v1/{far.account_id}/projects"


def contents(folder):
    found = {}
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            if "memory" not in path.relative_to(folder).parts:
                found[str(path.relative_to(folder))] = path.read_bytes()
    return found


def is_mirrored(far):
    return contents(mirror_of(far)) == contents(far.lab.config_dir / "projects")
