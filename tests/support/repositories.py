"""Real git repositories for tests."""

import subprocess


def git(folder, *arguments):
    result = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def commit(folder, files, message="Change"):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", message)


def init(folder, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.invalid")
    if files:
        commit(folder, files, "Begin")
    return folder


def add_remote(folder, bare, *, known_as=None):
    """`known_as` is the address that the remote has. git rewrites it, so nothing leaves the machine."""
    git(folder, "init", "--bare", "--initial-branch=main", bare)
    if known_as:
        git(folder, "config", f"url.{bare}.insteadOf", known_as)
    git(folder, "remote", "add", "origin", known_as or bare)
    git(folder, "push", "origin", "main")
    return bare
