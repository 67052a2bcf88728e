"""Where a repository's remotes are, and the page that opens a pull request on the hosts that are known."""

import re
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from node.git.data import Remote
from node.git.repository import Repository, legible

SCP_FORM = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)")
HOST = re.compile(r"[a-z0-9.-]+")
# Their other SSH names, and aliases such as github.com-work.
PUBLIC = re.compile(r"(?:(?:www|ssh|altssh)\.)?(git(?:hub|lab)\.com)(?:-[\w-]+)?")


def remotes(folder: str) -> list[Remote]:
    """The remotes that are on a host: first that of the current branch, then `origin`, then the others.

    One that the user's insteadOf rules rewrite is listed under both addresses.
    """
    git = Repository(Path(folder))
    names = git.answer("remote").splitlines() if git.top.is_dir() else []
    tracked = git.answer("config", "--get", f"branch.{git.branch()}.remote") if len(names) > 1 else ""
    found = []
    for name in sorted(names, key=lambda name: (name != tracked, name != "origin")):
        written = git.answer("config", "--get", f"remote.{name}.url")
        for url in (written, git.answer("remote", "get-url", "--", name)):
            if address := address_of(url):
                found.append(Remote(legible(name), address))
    return list(dict.fromkeys(found))


def address_of(url: str) -> str:
    """A remote's URL as `Remote.address` has it. Nothing for one that is on no host."""
    if (place := _place(url)) is None:
        return ""
    is_web = url.lower().startswith(("http://", "https://"))
    return place[0] if is_web else place[0].replace("https", "ssh", 1)


def pull_request_url(remote_url: str, branch: str, base: str = "") -> str | None:
    """The page's address, if the host is known. Without `base`, the host proposes its default branch."""
    if (place := _place(remote_url)) is None:
        return None
    site, labels = place
    if "github" in labels:
        span = "...".join(quote(name, errors="surrogateescape") for name in (base, branch) if name)
        return f"{site}/compare/{span}?quick_pull=1"
    if "gitlab" in labels:
        branches = {"merge_request[source_branch]": branch, "merge_request[target_branch]": base}
        query = urlencode({key: name for key, name in branches.items() if name}, errors="surrogateescape")
        return f"{site}/-/merge_requests/new?{query}"
    return None


def _place(remote_url: str) -> tuple[str, list[str]] | None:
    """The repository's web address, with no user or password, and the labels of its host."""
    if scp := SCP_FORM.fullmatch(remote_url):
        remote_url = f"ssh://{scp[1]}/{scp[2]}"
    try:
        parts = urlsplit(remote_url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    path = parts.path.strip("/").removesuffix(".git")
    if not HOST.fullmatch(host) or not path:
        return None
    host = public[1] if (public := PUBLIC.fullmatch(host)) else host
    origin = f"https://{host}"
    if parts.scheme in ("http", "https"):
        origin = f"{parts.scheme}://{host}{f':{port}' if port else ''}"
    return f"{origin}/{quote(path, safe='/%', errors='surrogateescape')}", host.split(".")
