"""The corpus in numbers: kinds, fan-out, and what could not be read."""

import json
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Sum

from claude_code.transcript.records import Problem
from transcripts import options
from transcripts.models import ScanCursor, TranscriptFile
from transcripts.scanning import progress

UNREADABLE = "unreadable"
MOST_LISTED = 100
FAN_OUT_BANDS = (("0", 0), ("1", 1), ("2-5", 5), ("6-20", 20), ("21+", float("inf")))
MEANINGS = {
    UNREADABLE: "a file or folder that could not be read; it is tried again",
    Problem.LONG_LINE: f"a line longer than the setting {options.MAX_LINE_BYTES.key}; skipped",
    Problem.BAD_LINE: "a line that is not a JSON record; skipped",
    Problem.BAD_COUNT: "a line with a token count that is not a whole number; that count is left out",
    Problem.TORN_LINE: "an unfinished last line; read once it is whole",
    Problem.BAD_TEXT: "a line with half a surrogate pair or bad UTF-8; read with that replaced",
    Problem.NUL: "a line with NUL in its text; read with that replaced",
    Problem.UNKNOWN_RECORD: "a record of an unknown type; ignored",
}


@dataclass(frozen=True)
class ProblemKind:
    kind: str
    count: int
    meaning: str


@dataclass(frozen=True)
class TroubledFile:
    path: str
    summary: str


@dataclass(frozen=True)
class Problems:
    kinds: list[ProblemKind]
    file_count: int
    files: list[TroubledFile]  # the worst


@dataclass(frozen=True)
class Band:
    subagents: str
    conversations: int


@dataclass(frozen=True)
class Statistics:
    total: int
    bytes: int
    primary: int
    subagent: int
    unknown: int
    unknown_pct: float
    alert_pct: float
    alert: bool
    unknown_examples: list[str]
    fan_out: list[Band]
    max_fan_out: int
    problems: Problems


def problems() -> Problems:
    by_file: dict[str, Counter[str]] = {}
    cursors = ScanCursor.objects.filter(file__is_gone=False).exclude(problems="")
    for path, counts in cursors.values_list("file__path", "problems"):
        # Every extractor meets the same lines, so the largest count is the true one.
        by_file[path] = by_file.get(path, Counter[str]()) | Counter[str](json.loads(counts))
    errors = dict(TranscriptFile.objects.exclude(error="").values_list("path", "error"))
    errors |= progress.current().unreadable_folders
    for path in errors:
        by_file.setdefault(path, Counter())[UNREADABLE] = 1

    def summary(path: str) -> str:
        counts = by_file[path].items()
        return errors.get(path) or ", ".join(
            f"{count:,} × {kind.replace('_', ' ')}" for kind, count in counts
        )

    totals = sum(by_file.values(), Counter[str]())
    worst = sorted(by_file, key=lambda path: ([-by_file[path][kind] for kind in MEANINGS], path))
    return Problems(
        kinds=[
            ProblemKind(str(kind), totals[kind], meaning)
            for kind, meaning in MEANINGS.items()
            if totals[kind]
        ],
        file_count=len(by_file),
        files=[TroubledFile(path, summary(path)) for path in worst[:MOST_LISTED]],
    )


def gather() -> Statistics:
    kind = TranscriptFile.Kind
    files = TranscriptFile.objects.filter(is_gone=False)
    counts = Counter[str](dict(files.values_list("kind").annotate(Count("pk"))))
    unknown_pct = 100 * counts[kind.UNKNOWN] / max(counts.total(), 1)
    alert_pct = options.UNKNOWN_ALERT_PCT.get()

    agents = files.filter(kind=kind.SUBAGENT).exclude(agent_id="")
    children = dict(agents.values_list("claude_session_id").annotate(Count("agent_id", distinct=True)))
    parents = set(files.filter(kind=kind.PRIMARY).values_list("claude_session_id", flat=True))
    fan_outs = [children.get(parent, 0) for parent in parents]
    bands = Counter(next(name for name, most in FAN_OUT_BANDS if fan_out <= most) for fan_out in fan_outs)
    return Statistics(
        total=counts.total(),
        bytes=files.aggregate(bytes=Sum("size", default=0))["bytes"],
        primary=counts[kind.PRIMARY],
        subagent=counts[kind.SUBAGENT],
        unknown=counts[kind.UNKNOWN],
        unknown_pct=round(unknown_pct, 2),
        alert_pct=alert_pct,
        alert=unknown_pct > alert_pct,
        unknown_examples=list(
            files.filter(kind=kind.UNKNOWN).order_by("-mtime_ns").values_list("path", flat=True)[:5]
        ),
        fan_out=[Band(name, bands[name]) for name, _ in FAN_OUT_BANDS],
        max_fan_out=max(fan_outs, default=0),
        problems=problems(),
    )


def alert_message(found: Statistics) -> str:
    return (
        f"{found.unknown_pct:g}% of transcripts are of no known kind, such as {found.unknown_examples[0]!r}. "
        "They are still counted. Claude Code's layout may have changed, so look for a newer Commander."
    )
