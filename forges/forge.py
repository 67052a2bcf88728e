"""What every forge can do for one repository, and the parts that GitHub's and Gitea's APIs share."""

import abc
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from common.errors import NotFound
from forges.client import RepositoryClient
from forges.data import (
    CheckState,
    Discussion,
    ForgeCheck,
    Labelling,
    PullRequestFacts,
    Remark,
    Review,
    Verdict,
)
from forges.errors import ForgeFailed

MAX_TEXT = 10_000
MAX_NAME = 300
LOGIN = re.compile(r"\w[\w.-]*", re.ASCII)
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
STATUSES: dict[str, CheckState] = {
    "pending": "running",
    "success": "passed",
    "warning": "skipped",
    "skipped": "skipped",
}


@dataclass(frozen=True)
class Forge(abc.ABC):
    """One repository on a forge. Each method may raise a `Refusal`."""

    label: str  # such as "GitHub"
    remote: str  # git's name for the repository, if it was found through a project
    address: str  # the remote's, with no user or password
    repository: str  # owner/name
    client: RepositoryClient

    def pull_request(self, number: int) -> PullRequestFacts:
        try:
            with self.client.reading():
                return facts_of(self.client.get(f"/pulls/{number:d}"))
        except NotFound:
            raise NotFound(
                f"{self.repository} on {self.label} has no pull request #{number}, or the integration's "
                "token may not see it."
            ) from None

    def find(self, *, repository: str, branch: str) -> PullRequestFacts | None:
        """The open pull request from a branch of this repository or of a fork."""
        with self.client.reading():
            for facts in map(facts_of, self._open_pulls(repository, branch)):
                if facts.head_branch == branch and facts.head_repository.lower() == repository.lower():
                    return facts
        return None

    def open(self, *, repository: str, branch: str, base: str, title: str, body: str) -> PullRequestFacts:
        is_own = repository.lower() == self.repository.lower()
        head = branch if is_own else f"{repository.partition('/')[0]}:{branch}"
        with self.client.reading():
            asked = {"head": head, "base": base, "title": title, "body": body}
            return facts_of(self.client.send("POST", "/pulls", asked))

    def checks(self, commit: str) -> list[ForgeCheck]:
        with self.client.reading():
            return sorted(self._checks(commit_of(commit)), key=lambda check: (check.name, check.id))

    def discussion(self, number: int) -> Discussion:
        with self.client.reading():
            found = self._discussion(number)
        remarks = [remark for remark in found.remarks if remark.text]
        return Discussion(found.reviews, sorted(remarks, key=lambda remark: remark.written_at))

    def web_address(self) -> str:
        """The repository's address, by the forge's own name for itself."""
        with self.client.reading():
            return link_of(self.client.get("")["html_url"])

    def own_login(self) -> str:
        """Whose the token is. That of a GitHub App is nobody's."""
        try:
            with self.client.reading():
                return name_of(self.client.get_user()["login"])
        except ForgeFailed as failure:
            if failure.answered == 403 and self.label == "GitHub":
                return ""
            raise

    def is_collaborator(self, login: str) -> bool:
        """Whether someone owns the repository, or was given access to it, by name or through a team."""
        if not LOGIN.fullmatch(login):
            return False
        try:
            with self.client.reading():
                self.client.send("GET", f"/collaborators/{login}")
        except NotFound:
            return self._is_unlisted_collaborator(login)
        except ForgeFailed as failure:
            if failure.answered == 422:  # Gitea has no such user
                return False
            raise
        return True

    def labellings(self, number: int, since: datetime) -> list[Labelling]:
        """The labels that were added since then and are still there. GitHub's webhooks say so already."""
        return []

    def _is_unlisted_collaborator(self, login: str) -> bool:
        self.web_address()  # a token that may not see the repository also gets a 404
        return False

    def comment(self, number: int, text: str) -> None:
        with self.client.reading():
            self.client.send("POST", f"/issues/{number:d}/comments", {"body": text})

    @abc.abstractmethod
    def tip(self, branch: str) -> str:
        """The commit that a branch is at."""

    @abc.abstractmethod
    def merge(self, number: int, *, commit: str, method: str, title: str, body: str) -> None:
        """Merges a pull request by `squash`, `merge` or `rebase`, unless its head is no longer `commit`."""

    @abc.abstractmethod
    def _open_pulls(self, repository: str, branch: str) -> Iterator[Any]: ...

    @abc.abstractmethod
    def _checks(self, commit: str) -> list[ForgeCheck]: ...

    @abc.abstractmethod
    def _discussion(self, number: int) -> Discussion: ...


def text_of(value: str | None, limit: int = MAX_TEXT) -> str:
    """A forge's text, without the characters that a person would not see but an agent would read."""
    lines = (value or "").strip()[: limit + 1].splitlines()
    text = "\n".join("".join(filter(_is_visible, line)) for line in lines)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _is_visible(character: str) -> bool:
    is_selector = "\U000e0100" <= character <= "\U000e01ef"
    return (character.isprintable() and not is_selector) or character.isspace()


def name_of(value: str | None) -> str:
    return " ".join(text_of(value, MAX_NAME).split())


def link_of(value: str | None) -> str:
    """A web address, or nothing. A `javascript:` one must not reach a page."""
    return value if value and re.fullmatch(r"https?://[!-~]{1,2000}", value) else ""


def commit_of(value: str) -> str:
    if not COMMIT.fullmatch(value):
        raise ValueError("not a commit")
    return value


def author_of(item: Mapping[str, Any]) -> str:
    return name_of((item.get("user") or {}).get("login")) or "ghost"


def facts_of(pull: Mapping[str, Any]) -> PullRequestFacts:
    head, base = pull["head"], pull["base"]
    is_merged = bool(pull.get("merged") or pull.get("merged_at"))
    head_repository = head.get("repo") or {}
    if not (head["ref"] + base["ref"]).isprintable() or not 0 < pull["number"] < 2**31:
        raise ValueError("not a pull request")
    return PullRequestFacts(
        number=int(pull["number"]),
        url=link_of(pull["html_url"]),
        title=name_of(pull["title"]),
        author=author_of(pull),
        state="merged" if is_merged else "open" if pull["state"] == "open" else "closed",
        is_draft=bool(pull.get("draft")),
        head_commit=commit_of(head["sha"]) if head["sha"] else "",
        head_branch=head["ref"],
        head_repository=name_of(head_repository.get("full_name")),
        base_branch=base["ref"],
        # Gitea lets anyone who can read a repository push a pull request that has no branch.
        is_from_fork=head_repository.get("id") != base["repo"]["id"] or head["ref"].startswith("refs/pull/"),
        # Before the merge, GitHub names a trial commit here.
        merge_commit=commit_of(pull["merge_commit_sha"]) if is_merged and pull["merge_commit_sha"] else "",
    )


def status_of(status: Mapping[str, Any], state: str, link: str | None) -> ForgeCheck:
    return ForgeCheck(
        id=f"status-{status['id']:d}",
        name=name_of(status["context"]),
        state=STATUSES.get(state, "failed"),
        text=text_of(status["description"]),
        url=link_of(link),
    )


def remark_of(kind: str, item: Mapping[str, Any], line: int | None = None) -> Remark:
    written_at = datetime.fromisoformat(item.get("submitted_at") or item["created_at"])
    return Remark(
        id=f"{kind}-{item['id']:d}",
        author=author_of(item),
        text=text_of(item.get("body")),
        url=link_of(item["html_url"]),
        written_at=written_at.astimezone(UTC).isoformat(),
        path=name_of(item.get("path")),
        line=int(line) if line else None,
    )


def latest_reviews(reviews: Iterable[Mapping[str, Any]], verdicts: Mapping[str, Verdict]) -> list[Review]:
    """Each reviewer's last verdict, unless it was dismissed. A mere comment does not replace one."""
    latest: dict[str, Verdict] = {}
    for review in reviews:
        if review["state"] == "DISMISSED" or review.get("dismissed"):
            latest.pop(author_of(review), None)
        elif review["state"] in verdicts:
            latest[author_of(review)] = verdicts[review["state"]]
    return [Review(author, verdict) for author, verdict in latest.items()]
