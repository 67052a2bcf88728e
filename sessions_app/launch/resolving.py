"""Works out a launch's context: its account, conversation, folder and recipe."""

import dataclasses

from common.errors import Conflict, Refusal
from core import accounts, nodes
from core.models import Account, Conversation
from sessions_app.launch import confining, origins, pooling, recipe, throwaway, working_folder
from sessions_app.launch.context import LaunchContext, LaunchOptions
from sessions_app.launch.recipe import Recipe
from sessions_app.models import Launch, LaunchMode, Session


def resolve(session: Session, options: LaunchOptions, *, is_leaving: bool = False) -> LaunchContext:
    """With `is_leaving`, the session is moving off its account, which may have become private."""
    _check(session, options)
    account = session.account or accounts.default_for(session.owner, session.project.host_id)
    context = LaunchContext(
        session=session,
        options=_with_defaults(session, pooling.with_required_pool(session, options)),
        account=account,
        cwd=session.project.path,
        launch_id=session.next_launch_id,
        recipe=Recipe(),
        host_id=account.host_id,
    )
    checkout = throwaway.checkout_for(context) if session.is_evaluation else None
    if options.mode == LaunchMode.NEW:
        context = dataclasses.replace(context, conversation_id=_unused_conversation_id(session, account))
    elif options.mode.is_resume:
        context = _going_on(context)
    if not is_leaving:
        accounts.require_usable(context.account, session.owner)
    context = (
        throwaway.place(context, checkout) if checkout else pooling.place(working_folder.choose(context))
    )
    is_pooled = (context.worktree and context.worktree.is_pooled) or (checkout and checkout.pool_host_id)
    if account.host_id != session.project.host_id and not (options.mode.is_resume or is_pooled):
        raise Conflict(
            f"The account {account} is on another machine than the project. Choose one on its host.",
            code="OTHER_HOST",
        )
    if context.cwd_is_ready:
        context.node.folders.require(context.cwd)
    else:
        nodes.of(session.project.host_id).folders.require(session.project.path)
    context = dataclasses.replace(context, recipe=recipe.of(session, context.account, mode=options.mode))
    return confining.hold(context)


def _check(session: Session, options: LaunchOptions) -> None:
    if options.mode == LaunchMode.SHELL and options.task:
        raise Refusal("A shell takes no task. Leave it out, or launch an agent.")
    if not options.mode.starts_agent and (options.sandbox or options.sandbox_auto_allow):
        raise Refusal(f"Mode {options.mode} cannot be sandboxed. Leave sandbox out, or launch an agent.")
    if options.sandbox_auto_allow and options.sandbox is False:
        raise Refusal("sandbox_auto_allow needs the sandbox. Leave one of the two out.")
    if options.mode == LaunchMode.NEW and not session.is_evaluation:
        _require_enabled_persona(session)
    if options.mode.is_resume and not session.claude_session_id:
        raise Conflict(
            "This session has no conversation to resume. Launch it as new.", code="NO_CONVERSATION"
        )


def _going_on(context: LaunchContext) -> LaunchContext:
    session, mode = context.session, context.options.mode
    conversation_id = source_id = session.claude_session_id
    origin = origins.locate(source_id, likeliest=context.account)
    if is_spent := origin.is_spent:
        conversation_id = str(session.next_launch_id)
    # Until its first message, a fork has no transcript of its own.
    forking = Launch.objects.filter(conversation_id=source_id).exclude(forked_from="")
    if origin.is_blank and (fork := forking.last()):
        source_id, origin = fork.forked_from, origins.locate(fork.forked_from, likeliest=origin.account)
    if mode == LaunchMode.ATTACH:
        if origin.worker is None:
            raise Conflict(
                "Claude Code is not running this conversation in the background. Resume it in full.",
                code="NOT_IN_DAEMON",
            )
    elif mode in (LaunchMode.FORK, LaunchMode.BRIEF):
        if not origin.has_transcript:
            raise origins.gone(source_id, origin)
        conversation_id = str(session.next_launch_id)
    elif not (origin.has_transcript or origin.is_blank or origin.worker):
        raise origins.gone(source_id, origin)
    resumes = mode != LaunchMode.BRIEF and (origin.has_transcript or origin.worker is not None)
    return dataclasses.replace(
        context,
        account=origin.account,
        host_id=origin.account.host_id,
        cwd=origin.cwd or context.cwd,
        conversation_id=conversation_id,
        source_id=source_id,
        resumes=resumes,
        restores=resumes and origin.is_archived,
        starts_over=is_spent and not origin.has_transcript,
        worker=origin.worker,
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
        if nodes.of(account.host_id).transcripts.find(account.config_dir, chosen) is None:
            return chosen
        if chosen == str(session.next_launch_id):
            raise Conflict(f"The conversation {chosen} exists. Resume it with mode full.", code="ID_IN_USE")
    return str(session.next_launch_id)


def _with_defaults(session: Session, options: LaunchOptions) -> LaunchOptions:
    if not options.mode.starts_agent:
        return dataclasses.replace(
            options,
            dangerous=False,
            sandbox=False,
            permission_mode=None,
            sandbox_auto_allow=None,
            polling=None,
        )
    if options.mode.is_resume:
        options = options.repeating(session.last_agent_launch())
    persona = session.persona
    dangerous, sandbox = options.dangerous, options.sandbox
    if persona and dangerous is None and options.permission_mode is None:
        dangerous = persona.default_dangerous
    if persona and sandbox is None:
        sandbox = persona.default_sandbox
    wishes = (options.polling, session.polling, persona.default_polling if persona else None)
    return dataclasses.replace(
        options,
        dangerous=bool(dangerous),
        sandbox=bool(sandbox or options.sandbox_auto_allow),
        sandbox_auto_allow=bool(options.sandbox_auto_allow),
        polling=next((wish for wish in wishes if wish is not None), False),
    )
