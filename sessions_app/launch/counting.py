"""The part of a launch that lets Commander count the requests which no transcript records."""

from pathlib import Path

from django.conf import settings

from claude_code.config_folder.config import section
from claude_code.launching import launch, routing
from claude_code.launching.launch import LaunchPart
from claude_code.telemetry import launching
from claude_code.telemetry.receiver import Receiver
from core import accounts, shell
from sessions_app.launch.context import LaunchContext
from usage import side_requests

receiver = Receiver(runtimes=Path(settings.HOME) / "runtime", spools=side_requests.spools())


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    if receiver.port is None:  # a preview, outside the server
        return LaunchPart()
    account = context.account
    variables = {
        **shell.login().cli_variables,
        **others.variables,
        **{name: str(value) for name, value in section(account.config.state(), "env").items()},
        **routing.own_variables(account.config, accounts.variables(account)),
        **section(dict(others.settings), "env"),
    }
    ours = launching.part(
        port=receiver.port,
        launch_id=str(context.places.launch_id),
        account_id=account.pk,
        variables=variables,
        project=Path(context.cwd),
    )
    if launching.is_switched_on(variables) or not ours.files:
        return ours
    # A `claude` that the agent starts would inherit the switch, and send to whatever its profile names.
    setup = f"unset {launching.SWITCH}\n{others.files[routing.SHELL_SETUP_FILE]!s}"
    return launch.combine([ours, LaunchPart(files={routing.SHELL_SETUP_FILE: setup})])
