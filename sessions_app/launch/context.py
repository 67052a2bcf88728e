"""What is settled about a launch before any part is made."""

import dataclasses
from dataclasses import dataclass

from claude_code.transcript_tail import find_transcript
from core import accounts, projects
from core.errors import Conflict, Refusal
from core.models import Account, Conversation
from sessions_app.launch import recipe
from sessions_app.launch.recipe import Recipe
from sessions_app.models import Session
from sessions_app.places import Places
from transcripts.keeping import resuming

MODES = ("new", "full", "shell")


@dataclass(frozen=True)
class LaunchOptions:
    """What the launcher asked for. None leaves the choice to the last launch, then to the persona."""

    mode: str = "new"
    task: str = ""
    permission_mode: str | None = None
    dangerous: bool | None = None


@dataclass(frozen=True)
class LaunchContext:
    session: Session  # unsaved in a launcher's preview
    options: LaunchOptions  # with every default filled in
    account: Account
    cwd: str
    places: Places
    recipe: Recipe
    conversation_id: str  # empty for a shell
    resumes: bool  # the conversation already has a transcript
    restores: bool = False  # only the archive has it, so the launch puts it back first


def resolve(session: Session, options: LaunchOptions) -> LaunchContext:
    account = session.account or accounts.default()
    cwd = session.project.path
    conversation_id, resumes, restores = "", False, False
    if options.mode == "shell":
        if options.task:
            raise Refusal("A shell takes no task. Leave it out, or launch an agent.")
    elif options.mode == "new":
        _require_enabled_persona(session)
        conversation_id = _unused_conversation_id(session, account)
    else:
        conversation_id = session.claude_session_id
        if not conversation_id:
            raise Conflict(
                "This session has no conversation to resume. Launch it as new.", code="NO_CONVERSATION"
            )
        known = Conversation.objects.filter(pk=conversation_id).select_related("account").first()
        if known:
            account, cwd = known.account or account, known.cwd or cwd
        resumes = find_transcript(account.config.path, conversation_id) is not None
        if not resumes:
            resumes = restores = resuming.can_put_back(conversation_id, account.config.path)
        # The CLI writes no transcript before the first message.
        if not resumes and (known is None or known.has_messages):
            raise Conflict(
                f"The transcript of {conversation_id} is not in {account.config_dir}, so it cannot be "
                "resumed. Restore the file, or launch the session as new.",
                code="TRANSCRIPT_GONE",
            )
    projects.require_folder(cwd)
    places, chosen = Places(session.next_launch_id), recipe.of(session, account, mode=options.mode)
    return LaunchContext(
        session,
        _with_defaults(session, options),
        account,
        cwd,
        places,
        chosen,
        conversation_id,
        resumes,
        restores,
    )


def _require_enabled_persona(session: Session) -> None:
    if session.persona and not session.persona.enabled:
        raise Conflict(
            f"The persona {session.persona} is disabled. Choose another, or ask an admin to enable it.",
            code="PERSONA_DISABLED",
        )


def _unused_conversation_id(session: Session, account: Account) -> str:
    """The id that a client chose, unless a conversation already has it."""
    chosen = session.claude_session_id
    if chosen and not Conversation.objects.filter(pk=chosen).exists():
        if find_transcript(account.config.path, chosen) is None:
            return chosen
        if chosen == str(session.next_launch_id):
            raise Conflict(f"The conversation {chosen} exists. Resume it with mode full.", code="ID_IN_USE")
    return str(session.next_launch_id)


def _with_defaults(session: Session, options: LaunchOptions) -> LaunchOptions:
    if options.mode == "shell":
        return LaunchOptions(mode="shell", dangerous=False)
    earlier = session.options if options.mode != "new" else {}
    persona = session.persona
    dangerous = options.dangerous
    if dangerous is None and options.permission_mode is None:
        dangerous = earlier.get("dangerous", persona and persona.default_dangerous)
    permission_mode = options.permission_mode or earlier.get("permission_mode")
    return dataclasses.replace(options, permission_mode=permission_mode, dangerous=bool(dangerous))
