"""Works out a launch's confinement, and holds every launch of a child to its ceiling."""

from dataclasses import replace

from claude_code.launching import launch, mcp, tools
from claude_code.launching.launch import LaunchPart
from common.errors import Conflict
from mcp import policy
from personas.recipe import Role
from sessions_app.launch import confinement, parts
from sessions_app.launch.confinement import BYPASS, Confinement
from sessions_app.launch.context import OWN_SERVER, LaunchContext
from sessions_app.models import LaunchMode, Session

UNASKED_TOOLS, OTHER_FOLDERS = "allowed_tools", "additional_dirs"  # two tunables
LAUNCHERS_CHOICES = {"permission_mode", "sandbox", "sandbox_auto_allow"}
LABELS = {
    "permission_mode": "permission mode",
    "sandbox": "sandbox",
    "sandbox_auto_allow": "questions in the sandbox",
    "tools": "tools",
    "denied_tools": "denied tools",
    "unasked_tools": "allowed tools",
    "other_folders": "additional folders",
    "servers": "MCP servers",
}


def of(context: LaunchContext) -> Confinement:
    """What an agent's launch may do."""
    return context.held_to or _wanted(context)


def of_session(session: Session) -> Confinement | None:
    """What a session's agent may do now. None if its launch has no record of that."""
    last = session.last_launch
    if last.confinement is None:
        return None
    mode = last.latest_permission_mode
    known = (
        mode if mode in launch.PERMISSION_MODES else confinement.stricter_mode(last.permission_mode, "manual")
    )
    return replace(Confinement.read(last.confinement), permission_mode=known)


def _wanted(context: LaunchContext) -> Confinement:
    session, worktree, config = context.session, context.worktree, context.recipe.config
    # As the persona is now, so that a resume never regains a lost right.
    role = Role.of(session.persona) if session.persona and context.recipe.role else context.recipe.role
    pool_host = worktree.pool_host if worktree else None
    return Confinement(
        permission_mode=launch.usual_name(parts.permission_mode(context).value),
        sandbox=bool(context.options.sandbox),
        sandbox_auto_allow=bool(context.options.sandbox_auto_allow),
        host_id=session.project.host_id if pool_host else context.host_id,
        pool_id=pool_host.pool_id if pool_host else None,
        tools=role.whole_tools if role else None,
        denied_tools=role.disallowed_tools if role else [],
        unasked_tools=config.value(UNASKED_TOOLS) or [],
        other_folders=config.value(OTHER_FOLDERS) or [],
        servers=policy.reach_of(session.persona),
    )


def hold(context: LaunchContext) -> LaunchContext:
    """A child's context, less whatever its parent lacked when it started the child, or lacks now."""
    session = context.session
    if session.ceiling is None or context.options.mode == LaunchMode.SHELL:
        return context
    if context.options.mode == LaunchMode.ATTACH:
        raise Conflict(
            "A child cannot be attached, since its parent's limits would not apply.", code="LESS_CONFINED"
        )
    wanted, ceiling = _wanted(context), Confinement.read(session.ceiling)
    held = confinement.within(wanted, ceiling)
    if session.parent and (now := of_session(session.parent)):
        held = confinement.within_rights(held, now)
    options = replace(
        context.options,
        permission_mode=held.permission_mode,
        dangerous=bool(context.options.dangerous) and held.permission_mode == BYPASS,
        sandbox=held.sandbox,
        sandbox_auto_allow=held.sandbox_auto_allow,
    )
    lists, config = (
        {UNASKED_TOOLS: held.unasked_tools, OTHER_FOLDERS: held.other_folders},
        context.recipe.config,
    )
    choices = {key: replace(one, value=lists.get(key, one.value)) for key, one in config.choices.items()}
    return replace(
        context,
        options=options,
        recipe=replace(context.recipe, config=replace(config, choices=choices)),
        held_to=held,
        narrowed=[name for name in LABELS if getattr(held, name) != getattr(wanted, name)],
    )


def part(context: LaunchContext) -> LaunchPart:
    """Holds a launch to its tools."""
    own = of(context)
    spared = [mcp.rule(OWN_SERVER)] if context.has_own_tools else []
    labels = [LABELS[name] for name in context.narrowed]
    notes = [f"As a child, it is held to its parent's {', '.join(labels)}."] if labels else []
    shown = LaunchPart(
        receipt={"tools": own.tools, "disallowed_tools": own.denied_tools, "notes": notes},
        warnings=notes if LAUNCHERS_CHOICES.intersection(context.narrowed) else [],
    )
    return launch.combine([tools.restriction(own.tools, own.denied_tools, spared=spared), shown])
