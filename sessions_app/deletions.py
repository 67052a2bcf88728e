"""What deleting a session does, and what other deletions do to sessions and their prompts."""

from django.db.models import Q

from artifacts.models import Screenshot
from common.errors import Conflict
from core import deletion, roles
from core.deletion import Deletable, Dependants, Outcome
from sessions_app.models import QueuedPrompt, Session
from vault.models import Integration


def _require_no_waiting_message(screenshot: Screenshot) -> None:
    """The CLI reads the image's file only when the message that names it is typed."""
    waiting = QueuedPrompt.objects.exclude(state=QueuedPrompt.State.CONFIRMED)
    if prompt := waiting.filter(text__contains=screenshot.filename).select_related("session").first():
        raise Conflict(
            f"A message with this screenshot has yet to reach the session {prompt.session}. "
            "Wait until it is sent, or remove it from that session's queue.",
            code="IN_USE",
            session_id=prompt.session_id,
            prompt_id=prompt.pk,
        )


deletion.guard(Screenshot, _require_no_waiting_message)
deletion.register(
    Deletable(
        "session",
        Session,
        "It is stopped if it is running. Its conversations stay in History.",
        roles.OPERATE,
    ),
    Deletable("queued-prompt", QueuedPrompt, "It is not sent.", roles.OPERATE),
    Dependants("sessions_app.Session.project", Outcome.DELETED, "Sessions"),
    Dependants(
        "sessions_app.QueuedPrompt.session",
        Outcome.DELETED,
        "Prompts that have not reached the agent",
        ~Q(state=QueuedPrompt.State.CONFIRMED),
    ),
    Dependants(
        "sessions_app.Session.persona", Outcome.CHANGED, "Sessions that keep its role only when resumed"
    ),
    Dependants("sessions_app.Session.owner", Outcome.CHANGED, "Sessions that lose their owner"),
    Dependants(
        "sessions_app.Session.resolved_account", Outcome.CHANGED, "Sessions that last ran on this account"
    ),
    Dependants(
        "sessions_app.Session.provider_override",
        Outcome.BROKEN,
        "Sessions that launch through this provider",
        target=Integration,
        matching=lambda integrations: Q(provider_override__in=integrations.values("name")),
    ),
)
deletion.leave_unlisted("sessions_app.Session.account", because="an account in use cannot be deleted")
deletion.leave_unlisted("sessions_app.ConversationSpan.session_id", because="only a purge reads it")
