"""Tells a conversation's boot prompt from the task that came in the same message."""

from dataclasses import dataclass

from claude_code.transcript.messages import readable
from sessions_app.models import ConversationSpan, Launch, QueuedPrompt
from sessions_app.queue.prompt_queue import MAX_PROMPT_BYTES, TASK_HEADING


@dataclass(frozen=True)
class BootPrompt:
    """The part of a launch's first message that its persona supplied."""

    label: str
    text: str


def of(conversation_id: str) -> list[BootPrompt]:
    """Those of the sessions that held a conversation, or the one that it was forked from. Newest first."""
    forks = Launch.objects.filter(conversation_id=conversation_id).exclude(forked_from="")
    sources = [conversation_id, *forks.values_list("forked_from", flat=True)]
    holders = ConversationSpan.objects.filter(claude_session_id__in=sources).values("session_id")
    prompts = QueuedPrompt.objects.filter(kind=QueuedPrompt.Kind.BOOT, session__in=holders)
    found = []
    for prompt in prompts.select_related("session").order_by("-id"):
        role = prompt.session.persona_prompt.strip()
        if role and prompt.text.startswith(role):  # a role may have the task's heading in it too
            rest = prompt.text.removeprefix(role).partition(TASK_HEADING)[0]
            found.append(BootPrompt(prompt.label, readable(role + rest, MAX_PROMPT_BYTES)))
        elif role and TASK_HEADING in prompt.text:  # the session has since started afresh with a newer role
            earlier_role = prompt.text.partition(TASK_HEADING)[0]
            found.append(BootPrompt(prompt.label, readable(earlier_role, MAX_PROMPT_BYTES)))
    return found
