"""The data that the operations on a line's history take and give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AddedLines:
    """What a commit added to one file."""

    file: str  # a hash of its path
    marks: list[str]  # those of common.line_marks
    renamed_from: str = ""


@dataclass(frozen=True)
class DescribedCommit:
    commit: str
    subject: str
    author: str
    signature: str  # a hash of its author and its author's date, which a rebase keeps
    committed_at: int
    named_sessions: list[int]  # by its trailers, which anybody can type
    files: list[AddedLines]


@dataclass(frozen=True)
class MadeHere:
    """The commits that were made in a checkout, oldest first, each with the lines that were new in it."""

    tops: list[str]  # the checkout's folder, as it may be spelled
    commits: list[DescribedCommit]


@dataclass(frozen=True)
class LineQuery:
    path: str  # absolute, or from the top of the checkout
    line: int
    commit: str = ""  # without one, the file as it is on disk
    start: str = ""  # how the line began when it was shown


@dataclass(frozen=True)
class BlamedLine:
    """The commit that added a line. It has none if the line is not committed."""

    repository: str
    commit: DescribedCommit | None = None
    file: str = ""
    mark: str = ""
