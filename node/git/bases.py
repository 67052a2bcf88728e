"""Says where a base is, from what the repository already knows."""

from dataclasses import dataclass

from node.git.data import Base
from node.git.repository import Repository


@dataclass(frozen=True)
class Tips:
    """A base's local branch, and the remote's as it was last fetched. Each is empty if there is none."""

    local: str
    remote: str

    @property
    def both(self) -> list[str]:
        return [commit for commit in dict.fromkeys([self.remote, self.local]) if commit]


def tip(checkout: Repository, base: Base) -> str:
    """The remote's tip, unless the local branch has commits of its own. Empty if there is neither."""
    found = tips(checkout, base)
    if len(found.both) < 2:
        return found.local or found.remote
    return found.remote if is_ancestor(checkout, found.local, found.remote) else found.local


def tips(checkout: Repository, base: Base) -> Tips:
    if not base.branch:
        return Tips("", "")
    local = f"refs/heads/{base.branch}"
    remote = f"refs/remotes/{remote_of(checkout, base)}/{base.branch}"
    lines = checkout.git("for-each-ref", "--format=%(refname) %(objectname)", local, remote).text
    commits = dict(line.split(" ") for line in lines.split("\n") if line)
    return Tips(commits.get(local, ""), commits.get(remote, ""))


def remote_of(checkout: Repository, base: Base) -> str:
    """The base's own remote, or else the one that its branch follows, `origin` or the first, if any."""
    if base.remote:
        return base.remote
    names = remotes(checkout)
    followed = checkout.answer("config", "--get", f"branch.{base.branch}.remote") if names[1:] else ""
    return next((name for name in (followed, "origin", *names) if name in names), "")


def remotes(checkout: Repository) -> list[str]:
    return [name for name in checkout.answer("remote").split("\n") if name]


def is_ancestor(checkout: Repository, older: str, newer: str) -> bool:
    return not checkout.attempt("merge-base", "--is-ancestor", older, newer).failed
