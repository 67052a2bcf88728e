"""Creating, editing and deleting session rows."""

import functools
import re
import uuid
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from common.errors import Conflict
from core import accounts, audit, changes, nodes, transactions
from core.models import Account, Conversation, Project
from sessions_app import locks, naming, privacy
from sessions_app.launch import ending, preparation, recipe
from sessions_app.models import SESSIONS_TOPIC, Launch, Session

FIXED_WHILE_RUNNING = {"persona", "claude_session_id"}
FREE_WHILE_PREPARING = {"title", "pinned", "env_name"}

# Each may refuse a session's new cap.
cap_guards: list[Callable[[audit.Actor, Session, float | None], None]] = []  # set in commander_site.wiring
# Called once a changed cap is stored, before the change is answered.
cap_listeners: list[Callable[[], object]] = []  # set in commander_site.wiring


def draft(*, project: Project, **fields: Any) -> Session:
    """An unsaved row. With a fresh `claude_session_id`, it previews the command that it will run."""
    session = Session(project=project, **fields)
    if "budget_usd" not in fields and session.persona:
        session.budget_usd = session.persona.default_budget_usd
    if parent := session.parent:
        session.ancestor_ids = [*parent.ancestor_ids, parent.pk]
        session.shared_budget = parent.shared_budget or session.shared_budget
    if (chosen := session.claude_session_id) and _is_fresh(
        chosen, session.account or accounts.default_for(session.owner, project.host_id)
    ):
        session.next_launch_id = uuid.UUID(chosen)
    return session


def _is_fresh(conversation_id: str, account: Account) -> bool:
    return not (
        Session.objects.filter(next_launch_id=conversation_id).exists()
        or Launch.objects.filter(pk=conversation_id).exists()
        or Conversation.objects.filter(pk=conversation_id).exists()
        or nodes.of(account.host_id).transcripts.find(account.config_dir, conversation_id)
    )


@transactions.atomic
def create(*, actor: audit.Actor, project: Project, **fields: Any) -> Session:
    """Its `owner` is the actor, unless the fields name one. It runs with that person's account and name."""
    fields.setdefault("owner", actor if isinstance(actor, User) else None)
    if account := fields.get("account"):
        accounts.require_usable(account, actor, fields["owner"])
    session = draft(project=project, **fields)
    session.title = session.title or naming.default_title(session)
    session.save()
    audit.record(actor, "session.create", session, project=project.path, persona=session.persona_id)
    changes.announce(SESSIONS_TOPIC)
    return session


def title_after_mode(session: Session) -> None:
    """Corrects a default title that names the wrong kind of session.

    A row is given its default title before a launch says whether it is a shell or an agent.
    """
    misnomer = naming.PLAIN_AGENT if session.is_shell else naming.SHELL
    if session.persona_id is None and re.fullmatch(rf"{misnomer}( \d+)?", session.title):
        Session.objects.filter(pk=session.pk, title=session.title).update(title=naming.default_title(session))
        changes.announce(SESSIONS_TOPIC)


def change(*, actor: audit.Actor, session_id: int, **fields: Any) -> None:
    with locks.holding(session_id) as session, transaction.atomic():
        changed = {name: value for name, value in fields.items() if getattr(session, name) != value}
        if account := changed.get("account"):
            accounts.require_usable(account, actor, session.owner)
        for guard in cap_guards if "budget_usd" in changed else ():
            guard(actor, session, changed["budget_usd"])
        if changed.keys() - FREE_WHILE_PREPARING:
            privacy.require_may_steer(actor, session)
            preparation.require_none(session)
        if session.is_running and (fixed := sorted(FIXED_WHILE_RUNNING & changed.keys())):
            raise Conflict(
                f"Stop the session before you change its {' or '.join(fixed)}.", code="ALREADY_RUNNING"
            )
        if session.is_running and changed.get("budget_usd") is not None and not session.last_launch.can_pause:
            raise Conflict(
                "This session was launched without the hooks of a cap, so nothing could pause it. "
                "Stop it, set the cap and resume it.",
                code="LAUNCHED_WITHOUT_CAP",
            )
        if FIXED_WHILE_RUNNING & changed.keys():  # another role or conversation than was launched
            changed |= recipe.FORGOTTEN
        for name, value in changed.items():
            setattr(session, name, value)
        if "title" in changed:
            naming.name_conversation(session.claude_session_id, session.title)
        session.title = (
            session.title or naming.title_of(session.claude_session_id) or naming.default_title(session)
        )
        session.save(update_fields=["title", *changed])
        audit.record(actor, "session.change", session, fields=sorted(changed))
        for listener in cap_listeners if "budget_usd" in changed else ():
            transaction.on_commit(listener, robust=True)
        changes.announce(SESSIONS_TOPIC)


def delete(*, actor: audit.Actor, session_id: int) -> None:
    """Stops a session and deletes it. Its transcripts stay."""
    preparation.cancel(actor=actor, session_id=session_id)  # its caller may hold the lock throughout
    with locks.holding(session_id) as session:
        ending.stop(actor=actor, session_id=session_id)
        with transaction.atomic():
            audit.record(actor, "session.delete", session)
            _remove_terminal_on_commit(session)
            session.delete()
            changes.announce(SESSIONS_TOPIC)


def _remove_terminal_on_commit(session: Session) -> None:
    if session.launch:
        transaction.on_commit(functools.partial(ending.remove_screens, session.launch))


def release_project(project: Project) -> None:
    if Session.in_use().filter(project=project).exists():
        raise Conflict(f"{project} has running sessions. Stop them first.", code="IN_USE")
    for session in project.sessions.all():
        _remove_terminal_on_commit(session)


def release_conversation(conversation: Conversation) -> None:
    if Session.in_use().filter(claude_session_id=conversation.pk).exists():
        raise Conflict("A running session has this conversation open. Stop it, or pass force.", code="ACTIVE")


def release_account(account: Account) -> None:
    if Session.in_use().filter(resolved_account=account).exists():
        raise Conflict(f"Sessions are running on {account}. Stop them first.", code="IN_USE")
    # Without its account, a session would bill the default one at its next launch.
    if count := Session.objects.filter(account=account, is_evaluation=False).count():
        raise Conflict(
            f"{count} sessions are set to launch on {account}. Delete them, or give them another account.",
            code="IN_USE",
        )
