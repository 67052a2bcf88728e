"""Runs git in a checkout that a sandboxed agent or a fork has written, and none of that checkout's code."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from node.git import repository
from node.git.repository import Repository

# A hook, a filter or a merge driver may be a script in the checkout, or import a module from it.
PROGRAMS = r"^(filter\..*|merge\..*\.driver|lfs\.extension\..*)$"
INSTALLED = ("filter.lfs.", "filter.git-crypt")
SETTINGS_VARIABLE = "GIT_CONFIG_PARAMETERS"
USERS_SCOPES = ("system", "global")


def of(checkout: Repository) -> Repository:
    """The same checkout without hooks, and with only the filters that are installed programs."""
    return _without(checkout, [key for _, key in _programs(checkout) if not key.startswith(INSTALLED)])


def nested(folder: Path) -> Repository:
    """A repository inside a checkout. An agent may have written even its configuration."""
    # Asked for an object that it lacks, git would run the transport that the configuration names.
    inner = _without(Repository(folder, variables={"GIT_ALLOW_PROTOCOL": ""}), [])
    found = _programs(inner)
    keys = [key for scope, key in found if scope not in USERS_SCOPES or not key.startswith(INSTALLED)]
    return _without(inner, keys)


def _programs(checkout: Repository) -> list[tuple[str, str]]:
    listing = ("config", "-z", "--show-scope", "--name-only", "--get-regexp", PROGRAMS)
    fields = _without(checkout, []).attempt(*listing).fields
    return list(zip(fields[::2], fields[1::2], strict=False))


def _without(checkout: Repository, keys: list[str]) -> Repository:
    needs = [f"{key.rpartition('.')[0]}.required" for key in keys if key.startswith("filter.")]
    settings = {"core.hooksPath": os.devnull} | dict.fromkeys([*keys, *needs], "")
    folders = repository.environment().get("PATH", os.defpath).split(os.pathsep)
    variables = {
        SETTINGS_VARIABLE: spelled(settings.items()),
        "PATH": os.pathsep.join(filter(os.path.isabs, folders)),  # not ./bin or node_modules/.bin
    }
    return dataclasses.replace(checkout, variables={**checkout.variables, **variables})


def spelled(settings: Iterable[tuple[str, str]]) -> str:
    """Settings as git passes them to the programs that it starts."""
    return " ".join(f"{_quoted(key)}={_quoted(to)}" for key, to in settings)


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
