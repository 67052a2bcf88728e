"""Going on with what ran before: any conversation of the history, or all that a reboot ended."""

import contextlib
import dataclasses
import threading
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from common.errors import Conflict, NotFound, Refusal
from core import accounts, audit, changes, nodes, projects
from core.models import Conversation, Project
from personas.models import Persona
from sessions_app import naming
from sessions_app.launch import ending, origins
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.new_session import create_and_launch
from sessions_app.launch.origins import Origin
from sessions_app.launch.start import launch
from sessions_app.models import SESSIONS_TOPIC, LaunchMode, Session
from transcripts.scanning import adoption

INHERITED = (
    *("persona", "env_name", "context_file", "model_override", "provider_override", "cc_config"),
    *("persona_snapshot", "persona_prompt", "config_snapshot", "budget_usd", "ceiling"),
)

_restoring = threading.Lock()


@dataclass(frozen=True)
class RestoreFailure:
    id: int
    title: str
    error: str
    code: str


@dataclass
class Restoration:
    restored: list[int] = field(default_factory=list)
    failed: list[RestoreFailure] = field(default_factory=list)


def revive(*, actor: audit.Actor, session_id: int) -> None:
    """Launches a session the way that goes on from where it ended."""
    session = Session.objects.filter(pk=session_id).first()
    if session is None:
        raise NotFound("This session has been deleted.")
    mode = LaunchMode.SHELL if session.is_shell else LaunchMode.FULL if session.launch_id else LaunchMode.NEW
    if session.is_attached:
        roster = session.last_launch.node.accounts.roster(session.last_launch.config_dir)
        if roster.holding(session.claude_session_id):
            mode = LaunchMode.ATTACH
    launch(actor=actor, session_id=session_id, options=LaunchOptions(mode))


def restore(*, actor: audit.Actor) -> Restoration:
    """Resumes every interrupted session. One session's failure does not keep the others from starting."""
    outcome = Restoration()
    with _restoring:
        ending.notice_vanished()
        for session in Session.objects.filter(interrupted=True).only("title").order_by("id"):
            try:
                revive(actor=actor, session_id=session.pk)
                outcome.restored.append(session.pk)
            except Refusal as refusal:
                outcome.failed.append(RestoreFailure(session.pk, session.title, str(refusal), refusal.code))
    return outcome


@transaction.atomic
def leave_stopped(*, actor: audit.Actor) -> None:
    count = Session.objects.filter(interrupted=True).update(interrupted=False)
    audit.record(actor, "session.leave_stopped", count=count)
    changes.announce(SESSIONS_TOPIC)


def resume(*, actor: audit.Actor, conversation_id: str, options: LaunchOptions) -> int:
    """Resumes a conversation in the session that has it, or else in a new one. Returns that session's id."""
    known = Conversation.objects.filter(pk=conversation_id).first()
    earlier = Session.objects.filter(pk=known.session_id).first() if known and known.session_id else None
    if earlier and earlier.claude_session_id == conversation_id and not _needs_own_row(earlier, options):
        launch(actor=actor, session_id=earlier.pk, options=options)
        return earlier.pk
    origin = origins.locate(conversation_id, likeliest=accounts.default())
    if not (known or origin.has_transcript or origin.worker):
        raise NotFound(f"No account, and neither the trash nor the archive, has {conversation_id}.")
    project, is_new_project = _project(actor, known, origin)
    fields = _fields(conversation_id, known, earlier, options)
    options = options.repeating(earlier.last_agent_launch() if earlier else None)
    if options.dangerous is None:  # a persona's default must not switch the checks off unasked
        options = dataclasses.replace(options, dangerous=False)
    try:
        session = create_and_launch(
            actor=actor,
            project=project,
            options=options,
            account=origin.account,
            claude_session_id=conversation_id,
            **fields,
        )
    except Refusal:
        if is_new_project and not project.sessions.exists():
            with contextlib.suppress(Refusal):
                projects.delete(actor=actor, project=project)
        raise
    return session.pk


def _needs_own_row(earlier: Session, options: LaunchOptions) -> bool:
    is_busy = earlier.is_running and (earlier.is_shell or options.mode == LaunchMode.BRIEF)
    return is_busy or options.mode == LaunchMode.FORK


def _project(actor: audit.Actor, known: Conversation | None, origin: Origin) -> tuple[Project, bool]:
    """The project to resume in, and whether it is new. A folder that is in no project becomes one."""
    if known and known.project:
        return known.project, False
    if not origin.cwd:
        raise Conflict("The transcript names no folder, so it cannot be resumed.", code="NO_FOLDER")
    host_id = origin.account.host_id
    nodes.of(host_id).folders.require(origin.cwd)
    folder = nodes.of(host_id).folders.resolve(origin.cwd)
    if project_id := adoption.project_of(folder, adoption.project_folders(), host_id):
        return Project.objects.get(pk=project_id), False
    return projects.save(actor=actor, project=Project(host_id=host_id, path=origin.cwd)), True


def _fields(
    conversation_id: str, known: Conversation | None, earlier: Session | None, options: LaunchOptions
) -> dict[str, Any]:
    title = naming.title_of(conversation_id)
    if earlier:
        fields = {name: getattr(earlier, name) for name in INHERITED}
        title = earlier.title if earlier.claude_session_id == conversation_id else title
    else:
        persona = Persona.objects.filter(pk=known.persona_id).first() if known else None
        fields = {"persona": persona}
    return fields | {"title": f"{title[:180]} (fork)" if title and options.mode == LaunchMode.FORK else title}
