"""The slash commands that a session's queue can be given: the user's own, and Claude Code's."""

from dataclasses import replace

from claude_code.definitions.slash_commands import MAX_SUMMARY, SlashCommand
from claude_code.launching import capability
from claude_code.transcript.messages import readable
from core import accounts, cli_program, nodes
from personas import descriptor
from sessions_app.models import Session


def of(session: Session) -> list[SlashCommand]:
    """The user's own come first. One of them that has a built-in command's name replaces it."""
    if session.is_shell:
        return []
    host = session.last_launch.host
    host_id = session.project.host_id if host and host.is_absent else session.host_id
    node = nodes.of(host_id)
    account = session.resolved_account or session.account or accounts.default_for(session.owner, host_id)
    runtime = node.launches.runtime_folder(str(session.launch_id)) if session.launch_id else ""
    own = node.accounts.slash_commands(
        account.on(host_id).config, session.last_launch.cwd or session.project.path, runtime
    )
    by_name = {
        command.name: replace(command, summary=readable(command.summary, MAX_SUMMARY))
        for command in sorted(own, key=lambda command: command.name)
    }
    version = cli_program.status(host_id).version
    for built_in in descriptor.get().commands.values():
        if capability.is_available(built_in, version):
            by_name.setdefault(built_in.name, SlashCommand(built_in.name, built_in.summary, "built-in"))
    return list(by_name.values())
