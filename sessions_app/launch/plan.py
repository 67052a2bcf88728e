"""Describes a launch without doing any of it. The preview and the launch share this."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.launching import routing
from claude_code.launching.launch import Executable, LaunchPart, combine, render_command
from claude_code.terminal import paste
from core import nodes, people
from node.launches.data import LaunchOrder
from sessions_app.launch import confining, parts, sandboxing
from sessions_app.launch.context import LaunchContext, LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.models import LaunchMode, Session


@dataclass(frozen=True)
class LaunchPlan:
    """A launch's command, with all that it is given."""

    context: LaunchContext
    parts: LaunchPart
    command: str
    environment: dict[str, str]
    briefing: str  # the first message, less the task
    confinement: dict[str, Any] | None = None  # as `Launch.confinement` stores it

    @property
    def warnings(self) -> list[str]:
        return list(self.parts.warnings)

    @property
    def undo(self) -> list[dict[str, Any]]:
        """The parts' undo steps, as `Launch.undo` stores them."""
        return [dataclasses.asdict(step) for step in self.parts.undo]

    @property
    def receipt(self) -> dict[str, Any]:
        return parts.receipt_of(self.parts)

    @property
    def order(self) -> LaunchOrder:
        files = self.parts.files
        return LaunchOrder(
            launch_id=str(self.context.launch_id),
            command=self.command,
            environment=self.environment,
            files={
                name: data.encode() if isinstance(data, str) else bytes(data) for name, data in files.items()
            },
            executables=frozenset(name for name, data in files.items() if isinstance(data, Executable)),
        )


def preview(session: Session, options: LaunchOptions) -> LaunchPlan:
    """The plan that a launch would have now."""
    return of(resolve(session, options))


def check_before_set_up(context: LaunchContext) -> None:
    """Raises the commonest refusals of a plan, which itself has to wait for the worktree's own files."""
    if context.options.mode.starts_agent:
        if not context.coming_pool:
            context.node.shell.cli_path()
        parts.provider_routing(
            context.session.provider_override, host_id=context.host_id, pool=context.coming_pool
        )
        sandboxing.require_sandbox(context)
    if context.options.mode.has_boot_prompt:
        _briefing(context)


def of(context: LaunchContext) -> LaunchPlan:
    options, login = context.options, context.node.shell.login()
    if options.mode == LaunchMode.SHELL:
        program, total = login.shell, LaunchPart(flags=["-l"], variables=context.account.config.variables)
    elif options.mode == LaunchMode.ATTACH:
        program, total = context.node.shell.cli_path(), parts.of_attachment(context)
    else:
        program, total = context.node.shell.cli_path(), parts.of_agent(context)
    inherited = login.variables if options.mode == LaunchMode.SHELL else login.cli_variables
    folder = context.worktree or context.checkout
    of_folder = folder.variables if folder else {}
    identity = people.git_identity(context.session.owner)
    of_owner = identity.as_author | identity.as_committer
    warnings = [*context.folder_notes, *filter(None, [login.problem])]
    return LaunchPlan(
        context=context,
        parts=combine([total, LaunchPart(warnings=warnings)]),
        command=render_command(cwd=context.cwd, program=program, arguments=total.flags),
        environment={**routing.without_routing(inherited), **of_folder, **total.variables, **of_owner},
        briefing=_briefing(context) if options.mode.has_boot_prompt else "",
        confinement=confining.of(context).stored if options.mode.starts_agent else None,
    )


def _briefing(context: LaunchContext) -> str:
    session = context.session
    paragraphs = [context.recipe.prompt.strip()]
    if session.context_file:
        paragraphs.append(f"Context: {paste.attachment(_context_file(context))}")
    return "\n\n".join(filter(None, paragraphs))


def _context_file(context: LaunchContext) -> Path:
    project, name = context.session.project, context.session.context_file
    if context.cwd_is_ready:
        return Path(context.node.files.context_file(context.cwd, name))
    return Path(nodes.of(project.host_id).files.context_file(project.path, name))
