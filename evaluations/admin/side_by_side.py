"""The page with one case's runs side by side: each one's conversation, diff and check."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse

from claude_code.transcript.messages import MessageKind
from common.errors import Refusal
from evaluations.admin.pages import page
from evaluations.models import Evaluation, Trial
from transcripts import conversations
from transcripts.reading import entries

SHOWN = (MessageKind.ASSISTANT, MessageKind.TOOL_CALL, MessageKind.NOTICE)
MAX_PAGES = 3
LINE_MARKS = {"+": "added", "-": "removed"}


@dataclass(frozen=True)
class Side:
    trial: Trial
    messages: list[entries.MessageEntry]
    problem: str  # why there are no messages, or not all

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The diff's lines, each with its kind. git's own headers give way to the file's name."""
        lines, is_header = [], False
        for line in self.trial.patch.splitlines():
            if line.startswith("diff --git "):
                is_header = True
                lines.append(("file", line.rpartition(" b/")[2]))
            elif line.startswith("@@"):
                is_header = False
                lines.append(("hunk", line))
            elif not is_header:
                lines.append((LINE_MARKS.get(line[:1], ""), line))
            elif not line.startswith(("index ", "--- ", "+++ ")):
                lines.append(("hunk", line))
        return lines


def view(request: HttpRequest, evaluation: Evaluation, case_index: int, repeat: int) -> HttpResponse:
    trials = list(evaluation.trials.filter(case_index=case_index, repeat=repeat).order_by("variant_index"))
    if not trials:
        raise Http404
    return page(
        request,
        "runs",
        f"{evaluation}: {trials[0].case.name}",
        evaluation=evaluation,
        original=evaluation,
        case=trials[0].case,
        case_index=case_index,
        repeat=repeat,
        repeats=range(evaluation.repeats),
        sides=list(map(_side, trials)),
    )


def _side(trial: Trial) -> Side:
    if not trial.claude_session_id:
        return Side(trial, [], "It has no conversation.")
    messages, cursor = [], entries.START
    try:
        transcript = conversations.transcript(trial.claude_session_id)
        for _ in range(MAX_PAGES):
            read = entries.page(transcript, cursor)
            messages += [entry for entry in read.results if entry.kind in SHOWN]
            if not read.has_more:
                return Side(trial, messages, "")
            cursor = read.cursor
    except Refusal as refusal:
        return Side(trial, messages, str(refusal))
    return Side(trial, messages, "The rest is in the whole conversation.")
