"""What deleting a session does, and what other deletions do to sessions and their prompts."""

from django.db.models import Q

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from sessions_app.models import QueuedPrompt, Session
from vault.models import Integration

DECLARATIONS: list[Declaration] = [
    Deletable(
        "session",
        Session,
        "It is stopped if it is running. Its conversations stay in History.",
        roles.OPERATE,
    ),
    Deletable("queued-prompt", QueuedPrompt, "It is not sent.", roles.OPERATE),
    Dependants("sessions_app.Session.project", Consequence.DELETED, "Sessions"),
    Dependants(
        "sessions_app.QueuedPrompt.session",
        Consequence.DELETED,
        "Prompts that have not reached the agent",
        ~Q(state=QueuedPrompt.State.CONFIRMED),
    ),
    Dependants(
        "sessions_app.Session.persona", Consequence.CHANGED, "Sessions that keep its role only when resumed"
    ),
    Dependants(
        "sessions_app.Baseline.session",
        Consequence.CHANGED,
        "Worktrees that lose a session",
        Q(worktree__isnull=False, worktree__removed_at=None),
        name=lambda baseline: baseline.worktree.branch,
    ),
    Unlisted(["sessions_app.Baseline.worktree"], because="it goes with its session"),
    Dependants(
        "sessions_app.Session.parent", Consequence.CHANGED, "Children that stay, as confined as they are now"
    ),
    Dependants("sessions_app.Session.owner", Consequence.CHANGED, "Sessions that lose their owner"),
    Dependants(
        "sessions_app.Session.resolved_account", Consequence.CHANGED, "Sessions that last ran on this account"
    ),
    Dependants(
        "sessions_app.Session.provider_override",
        Consequence.BROKEN,
        "Sessions that launch through this provider",
        target=Integration,
        matching=lambda integrations: Q(provider_override__in=integrations.values("name")),
    ),
    Unlisted(
        ["sessions_app.Launch.session", "sessions_app.Session.launch"],
        because="a launch is part of its session",
    ),
    Unlisted(
        [
            *("sessions_app.Turn.session", "sessions_app.Turn.launch"),
            *("sessions_app.Session.last_turn", "sessions_app.Session.paused_after"),
        ],
        because="a turn is part of its session, and the conversation keeps its words",
    ),
    Unlisted(
        [
            "sessions_app.Turn.origin",
            "sessions_app.Launch.typed_prompt",
            "sessions_app.QueuedPrompt.continues",
        ],
        because="only a prompt that never arrived can be removed",
    ),
    Unlisted(
        ["sessions_app.ReadMark.user", "sessions_app.ReadMark.session"],
        because="it only says what someone has seen",
    ),
    Unlisted(
        ["sessions_app.LaunchChoices.user", "sessions_app.LaunchChoices.project"],
        because="they only fill in the launcher",
    ),
    Unlisted(["sessions_app.Session.shared_budget"], because="a shared budget is never deleted"),
    Unlisted(["sessions_app.Session.account"], because="an account in use cannot be deleted"),
    Unlisted(["sessions_app.ConversationSpan.session_id"], because="only a purge reads it"),
]
