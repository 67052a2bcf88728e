"""Records and finds verdicts. A verdict is a tool call, so no answer is ever parsed for one."""

from django.db import transaction

from automation.delegation.models import Verdict
from claude_code.transcript.failures import Cause
from claude_code.transcript.records import storable
from common.errors import Refusal
from core import audit, changes
from sessions_app.models import SESSIONS_TOPIC, Session

MAX_COMMENTS = 20_000
REQUEST = (
    "Before you finish, call the tool give_verdict, with approve or request_changes and your comments. "
    "Only that call counts as your verdict."
)


@transaction.atomic
def give(*, actor: audit.Actor, session: Session, decision: str, comments: str) -> Verdict:
    if decision == Verdict.Decision.REQUEST_CHANGES and not comments.strip():
        raise Refusal("Say in comments what must change.")
    verdict = Verdict.objects.create(
        session=session, prompt_id=_prompt_in_hand(session), decision=decision, comments=storable(comments)
    )
    audit.record(actor, "session.verdict", session, decision=decision)
    changes.announce(SESSIONS_TOPIC)
    return verdict


def _prompt_in_hand(session: Session) -> int | None:
    """The queued prompt that the agent's open turn works on, as `Turn.origin` will name it."""
    typed, last = session.last_launch.typed_prompt, session.last_turn
    if typed and not typed.is_command:
        return typed.continues_id or typed.pk
    return last.origin_id if last and last.cause == Cause.LIMIT else None  # the CLI goes on by itself


def of_prompt(prompt_id: int | None) -> Verdict | None:
    return Verdict.objects.filter(prompt=prompt_id).last() if prompt_id else None
