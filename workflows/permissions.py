"""Chooses what a step's agent may do unasked. Whatever else it asks for is denied."""

from django.db.models import QuerySet

from claude_code.launching import launch
from core import accounts
from sessions_app.launch import recipe
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.parts import PERMISSION_MODE
from sessions_app.models import LaunchMode, Session
from workflows import work
from workflows.models import Attempt, WorkflowRun
from workflows.steps import Kind

SKIPPING = "bypassPermissions"


def denying(session_ids: list[int]) -> QuerySet[Attempt]:
    """The attempts whose agents have nobody to ask. A person who has taken over is asked as usual."""
    alone = Attempt.objects.filter(outcome="", was_taken_over=False, run__is_taken_over=False)
    return alone.filter(session_id__in=session_ids)


def session_layer(run: WorkflowRun) -> dict[str, list[str]]:
    """In a pool commands run unasked too, since its container takes the sandbox's place."""
    return {"allowed_tools": ["Bash"]} if work.of(run).is_pooled else {}


def options_for(run: WorkflowRun, kind: str, session: Session) -> LaunchOptions:
    """An author edits the worktree and a reviewer does not. Both run commands, in the sandbox."""
    is_sandboxed = _is_sandboxed(run, session)
    mode = _permission_mode(run, kind, session)
    return LaunchOptions(
        permission_mode=mode,
        dangerous=mode == SKIPPING,  # or the CLI would wait at its warning
        sandbox=is_sandboxed,
        sandbox_auto_allow=is_sandboxed,
        polling=False,
    )


def _is_sandboxed(run: WorkflowRun, session: Session) -> bool:
    if work.of(run).is_pooled:
        return False
    if run.options.sandbox is not None:
        return run.options.sandbox
    return run.definition.sandbox or bool(session.persona and session.persona.default_sandbox)


def _permission_mode(run: WorkflowRun, kind: str, session: Session) -> str:
    """An author keeps a mode that its persona chooses, and a reviewer only a stricter one."""
    account = session.account or accounts.default_for(session.owner, session.project.host_id)
    chosen = recipe.of(session, account, mode=LaunchMode.FULL).config.choices.get(PERMISSION_MODE)
    if kind == Kind.REVIEW:
        return str(chosen.value) if chosen and launch.is_looser("manual", than=chosen.value) else "manual"
    if run.options.permission_mode:
        return run.options.permission_mode
    if session.persona and session.persona.default_dangerous:
        return SKIPPING
    # An account's or Commander's own default is for sessions that somebody watches.
    return str(chosen.value) if chosen and chosen.layer == "persona" else "acceptEdits"
