"""Has git push to one forge as one person.

The token is in no file, variable or command line, where a hook or another program would come across it.
git's own credential cache holds it in memory for as long as the push takes.
"""

import contextlib
import dataclasses
import secrets
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from common.home import socket_folder
from node.git import forges, repository, wary
from node.git.data import ForgeLogin
from node.git.repository import SLOW_TIMEOUT_S, Repository

USER = "x-access-token"  # a forge knows the person by the token alone
KEPT_S = SLOW_TIMEOUT_S + 120  # the cache forgets by itself, should this process be killed


@dataclasses.dataclass(frozen=True)
class Pusher:
    """Whose login a push uses. With none, it is that of the machine's user."""

    home: Path
    login: ForgeLogin | None

    @contextlib.contextmanager
    def towards(self, git: Repository, remote: str) -> Iterator[Repository]:
        """The checkout with the person's login, if the remote is on their forge, and otherwise as it is."""
        if self.login is None or not (address := _web_address(self.login, _pushed_to(git, remote))):
            yield git
            return
        site = urlsplit(self.login.site)
        origin = f"{site.scheme}://{site.netloc}"
        socket = socket_folder(self.home) / f"git-{secrets.token_hex(8)}.sock"
        cache = ("credential-cache", f"--socket={socket}", f"--timeout={KEPT_S}")
        # An empty value clears a list. The machine's own helpers would answer first, and store the token.
        settings = [
            (f"credential.{origin}.helper", ""),
            (f"credential.{origin}.helper", shlex.join(["cache", *cache[1:]])),
            (f"credential.{address}.useHttpPath", "false"),
            (f"http.{address}.extraHeader", ""),
            *_rewrites(git, remote, address.replace("://", f"://{USER}@", 1)),
        ]
        entry = f"protocol={site.scheme}\nhost={site.netloc}\nusername={USER}\npassword={self.login.token}\n"
        try:
            git.git(*cache, "store", stdin=entry.encode())
            yield _with_settings(git, settings)
        finally:
            dataclasses.replace(git, cancel=None).attempt(*cache, "exit")


def _pushed_to(git: Repository, remote: str) -> str:
    return git.answer("remote", "get-url", "--push", "--", remote)


def _web_address(login: ForgeLogin, remote_url: str) -> str:
    """Where the login's forge serves that repository over HTTP. Nothing if it is somewhere else."""
    address = forges.address_of(remote_url)
    parts = urlsplit(address)
    if parts.scheme == "ssh" and parts.hostname in login.ssh_hosts:
        return f"{login.site}/{'/'.join(parts.path.split('/')[-2:])}.git"
    usual_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    address = f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}{parts.path}"
    return f"{address}.git" if address.startswith(f"{login.site}/") else ""


def _rewrites(git: Repository, remote: str, address: str) -> list[tuple[str, str]]:
    """Replaces the remote's address, which may name an SSH key's host or hold another's password."""
    written = (git.answer("config", "--get-all", f"remote.{remote}.{key}") for key in ("pushurl", "url"))
    first = next(filter(None, written), "").partition("\n")[0]
    urls = filter(None, dict.fromkeys([first, _pushed_to(git, remote)]))
    return [(f"url.{address}.{rule}", url) for url in urls for rule in ("insteadOf", "pushInsteadOf")]


def _with_settings(git: Repository, settings: list[tuple[str, str]]) -> Repository:
    earlier = {**repository.environment(), **git.variables}.get(wary.SETTINGS_VARIABLE, "")
    words = f"{earlier} {wary.spelled(settings)}".strip()
    return dataclasses.replace(git, variables={**git.variables, wary.SETTINGS_VARIABLE: words})
