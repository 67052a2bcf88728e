"""What a session was asked, and what it last answered."""

import contextlib
from dataclasses import dataclass

from claude_code.terminal import paste
from claude_code.transcript.messages import MessageKind, readable
from common.errors import NotFound
from review.models import HandOff
from sessions_app.models import QueuedPrompt, Session
from transcripts import conversations
from transcripts.reading import rewinds
from transcripts.reading.transcript import Transcript

MAX_BYTES = 64 * 1024
CUT = "\n[The rest was too long to pass on.]"


@dataclass(frozen=True)
class Exchange:
    task: str
    answer: str


def of(session: Session) -> Exchange:
    """Secrets are masked. Either is empty if there is none."""
    handed = HandOff.objects.filter(pk=session.pk).first()
    task = handed.task if handed else session.last_launch.task
    boot = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).order_by("id").last()
    answer: list[str] = []
    is_open = False  # an answer may come in several blocks, with nothing else between them
    with contextlib.suppress(NotFound):
        transcript = conversations.transcript(session.claude_session_id)
        if task and _is_rewound(task, transcript):
            task, handed = "", None
        for line in rewinds.standing_lines(transcript):
            for message in [] if line.is_sub_agents else line.messages:
                if message.kind is MessageKind.ASSISTANT:
                    answer = [*answer, message.text] if is_open else [message.text]
                elif message.kind is MessageKind.USER and not (task or handed):
                    task = "" if boot and paste.arrived_as(boot.text, message.text) else message.text
                if message.kind is not MessageKind.THINKING:
                    is_open = message.kind is MessageKind.ASSISTANT
    return Exchange(_fitted(task), _fitted("\n\n".join(answer)))


def _is_rewound(task: str, transcript: Transcript) -> bool:
    """Whether the conversation was rewound to before the prompt that gave the task."""
    rewound = rewinds.of(transcript)
    for line in transcript.lines() if rewound.ranges else ():
        if any(said.kind is MessageKind.USER and paste.arrived_as(task, said.text) for said in line.messages):
            return line.offset in rewound
    return False


def _fitted(text: str) -> str:
    shown = readable(text, MAX_BYTES + 1).encode()
    return shown[:MAX_BYTES].decode(errors="ignore") + (CUT if len(shown) > MAX_BYTES else "")
