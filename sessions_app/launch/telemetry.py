"""The part of a launch that lets Commander count the requests which no transcript records."""

import contextlib

from claude_code.config_folder.config import section
from claude_code.launching import launch, routing
from claude_code.launching.launch import LaunchPart
from claude_code.telemetry import launching
from core import accounts, nodes
from sessions_app.launch.context import LaunchContext


def receiving() -> contextlib.AbstractContextManager[None]:
    return nodes.local().launches.receive_telemetry()


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    port = context.node.launches.telemetry_port()
    if port is None:  # a preview, outside the server
        return LaunchPart()
    account = context.account
    variables = {
        **context.node.shell.login().cli_variables,
        **others.variables,
        **context.config.state.variables,
        **routing.own_variables(context.config.settings, accounts.variables(account)),
        **section(dict(others.settings), "env"),
    }
    ours = launching.part(
        port=port,
        launch_id=str(context.launch_id),
        account_id=account.pk,
        variables=variables,
        config=context.config,
    )
    if launching.is_switched_on(variables) or not ours.files:
        return ours
    # A `claude` that the agent starts would inherit the switch, and send to whatever its profile names.
    setup = f"unset {launching.SWITCH}\n{others.files[routing.SHELL_SETUP_FILE]!s}"
    return launch.combine([ours, LaunchPart(files={routing.SHELL_SETUP_FILE: setup})])
