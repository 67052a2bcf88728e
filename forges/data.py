"""What a forge says of a pull request, in the same words for every forge. Others wrote all of its text."""

from dataclasses import dataclass
from typing import Literal

PullRequestState = Literal["open", "closed", "merged"]
CheckState = Literal["running", "passed", "failed", "skipped"]
Verdict = Literal["approved", "changes_requested"]


@dataclass(frozen=True)
class PullRequestFacts:
    """A pull request as its forge has it now."""

    number: int
    url: str
    title: str
    author: str
    state: PullRequestState
    is_draft: bool
    head_commit: str
    head_branch: str
    head_repository: str  # owner/name, or empty if it has been deleted
    base_branch: str
    is_from_fork: bool
    merge_commit: str  # empty until it is merged

    @property
    def ref(self) -> str:
        """Where the base's repository keeps the head commit, even that of a fork."""
        return f"refs/pull/{self.number}/head"


@dataclass(frozen=True)
class ForgeCheck:
    """One result of the forge's CI for a commit."""

    id: str
    name: str
    state: CheckState
    text: str
    url: str


@dataclass(frozen=True)
class Remark:
    """A comment on a pull request or on one of its lines, or the text of a review."""

    id: str
    author: str
    text: str
    url: str
    written_at: str  # ISO 8601, in UTC
    path: str = ""
    line: int | None = None


@dataclass(frozen=True)
class Review:
    """A reviewer's latest verdict."""

    author: str
    verdict: Verdict


@dataclass(frozen=True)
class Labelling:
    """The adding of a label to an issue or a pull request."""

    id: int
    label: str
    author: str


@dataclass(frozen=True)
class Discussion:
    """What people have said of a pull request, oldest first."""

    reviews: list[Review]
    remarks: list[Remark]
