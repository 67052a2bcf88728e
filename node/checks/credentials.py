"""Keeps from a check whatever it could push with."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from node.git import repository
from node.git.repository import Repository

FORGES = "GH|GITHUB|GL|GLAB|GITLAB|GITEA|FORGEJO|CODEBERG|BITBUCKET|GIT|CI_JOB|DEVOPS"
WITHHELD = re.compile(
    r"SSH_(AUTH_SOCK|AGENT_PID|ASKPASS\w*)|GIT_(ASKPASS|SSH\w*|SSL_(CERT|KEY))|VSCODE_GIT_\w+|GCM_\w+|NETRC"
    r"|GIT_CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)"
    rf"|(\w+_)?({FORGES})_(\w+_)?(TOKEN|PAT|PASSWORD|PASS|SECRET|KEY)(_\w+)?",
    re.IGNORECASE,
)
IN_HOME = (
    *(".ssh", ".netrc", ".git-credentials", ".git-credential-cache", ".cache/git/credential", ".gcm"),
    *(".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains", ".aws", ".azure"),
    ".claude/.credentials.json",
)
IN_CONFIG_HOME = ("git/credentials", "gh", "hub", "glab-cli", "tea", "gcloud")
LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")
SECRET_SETTING = re.compile(
    r"^[ \t]*((extraheader|token|password)[ \t]*=|helper[ \t]*=.*password=).*$", re.IGNORECASE | re.MULTILINE
)
# Git names this in its error, as a transport that it does not have.
NO_PUSH = "a-check-may-not-push://"
NO_SSH = "echo 'A check gets no SSH key.' >&2; false"


def environment(project: Repository) -> dict[str, str]:
    """The user's environment without forge tokens or the SSH agent, in which git asks nobody for a login."""
    variables = {
        name: value for name, value in repository.environment().items() if not WITHHELD.fullmatch(name)
    }
    settings = [("credential.helper", ""), ("core.askPass", ""), ("http.extraHeader", "")]
    settings += _without_pushes(project)
    for number, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables | {
        "GIT_CONFIG_COUNT": str(len(settings)),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_SSH_COMMAND": NO_SSH,
    }


def _without_pushes(project: Repository) -> list[tuple[str, str]]:
    """Git settings that turn away a push to the project's remotes. Other repositories still take one."""
    settings = []
    for entry in project.attempt("config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$").fields:
        key, _, url = entry.partition("\n")
        # The setting matches an address's start, and must not itself carry the login.
        start = url[: login.start()] if (login := LOGIN_IN_URL.search(url)) else url
        if start:
            rule = "insteadOf" if key.endswith(".pushurl") else "pushInsteadOf"
            settings.append((f"url.{NO_PUSH}.{rule}", start))
    return settings


def stores(variables: Mapping[str, str]) -> list[Path]:
    """The files and folders in which logins are usually kept."""
    home = Path(variables["HOME"])
    config_homes = {home / ".config", Path(variables.get("XDG_CONFIG_HOME") or home / ".config")}
    return [
        *(home / name for name in IN_HOME),
        *(folder / name for folder in config_homes for name in IN_CONFIG_HOME),
        *(Path(variables[name]) for name in ("GH_CONFIG_DIR", "GNUPGHOME") if variables.get(name)),
    ]


def cleaned_configs(project: Repository) -> dict[Path, bytes]:
    """Each of git's configuration files that may hold a login, with its content less that login."""
    origins = project.attempt("config", "-z", "--list", "--show-origin", "--name-only").fields[::2]
    cleaned = {}
    for origin in {origin for origin in origins if origin.startswith("file:")}:
        path = (project.top / origin.removeprefix("file:")).resolve()
        if path.is_file():
            text = os.fsdecode(path.read_bytes())
            if (clean := SECRET_SETTING.sub("", LOGIN_IN_URL.sub("", text))) != text:
                cleaned[path] = os.fsencode(clean)
    return cleaned
