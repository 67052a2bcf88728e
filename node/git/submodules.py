"""Checks a new checkout's submodules out, from the project's own copies where it has them."""

import dataclasses
from pathlib import Path

from node.git import fetches
from node.git.repository import SLOW_TIMEOUT_S, Repository, legible

UPDATE = ("submodule", "--quiet", "update", "--checkout")


def fill(source: Path | None, checkout: Repository, *, is_trusted: bool) -> list[str]:
    """Returns a sentence for each one that stays empty. Untrusted work gets none from its own addresses."""
    notes = []
    checkout = dataclasses.replace(checkout, variables={**checkout.variables, **fetches.NO_PROMPTS})
    for name, path in _declared(checkout).items():
        own = source / path if source else None
        if (checkout.top / path / ".git").exists():
            continue
        if own and (own / ".git").exists():
            problem = _copy(Repository(own), checkout, name, path)
        elif own and own.is_dir():
            problem = "the project has not checked it out"
        elif is_trusted:
            problem = _update(checkout, path, "--init")
        else:
            problem = "its address comes from a fork"
        if problem:
            notes.append(f"The submodule {legible(path)} is not checked out: {problem}.")
        else:
            inner = dataclasses.replace(checkout, top=checkout.top / path)
            notes += fill(own, inner, is_trusted=is_trusted)
    return notes


def _declared(checkout: Repository) -> dict[str, str]:
    """The path of each submodule that is in both `.gitmodules` and the commit, by its name."""
    if not (checkout.top / ".gitmodules").is_file():
        return {}
    entries = checkout.attempt(
        "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"
    )
    pointers = set(checkout.submodule_paths())
    return {
        key.removeprefix("submodule.").removesuffix(".path"): path
        for key, _, path in (entry.partition("\n") for entry in entries.fields)
        if path in pointers and "=" not in key  # `git -c` would end the name there
    }


def _copy(own: Repository, checkout: Repository, name: str, path: str) -> str:
    """Clones the project's copy, which needs no network, and then gives the clone that copy's remote."""
    local = (f"submodule.{name}.url={own.top}", f"submodule.{name}.active=true", "protocol.file.allow=always")
    problem = _update(checkout, path, "--no-fetch", settings=local)
    inner = dataclasses.replace(checkout, top=checkout.top / path)
    address = own.answer("config", "--get", "remote.origin.url")
    if not address or not (inner.top / ".git").exists():
        return problem
    theirs = "+refs/remotes/origin/*:refs/remotes/origin/*"
    inner.attempt("fetch", *fetches.FLAGS, "--", "origin", theirs, timeout_s=SLOW_TIMEOUT_S)
    inner.attempt("remote", "set-url", "--", "origin", address)
    # The commit may be newer than the project's copy. Without --force, git may take the bare clone as done.
    return problem and _update(checkout, path, "--force", settings=local[1:2])


def _update(checkout: Repository, path: str, flag: str, settings: tuple[str, ...] = ()) -> str:
    """Returns why it failed, or nothing."""
    options = [word for setting in settings for word in ("-c", setting)]
    outcome = checkout.attempt(*options, *UPDATE, flag, "--", f":(literal){path}", timeout_s=SLOW_TIMEOUT_S)
    checkout.require_not_cancelled()
    return fetches.reason(outcome) if outcome.failed else ""
