"""Asks the CLI whether an account is logged in."""

from claude_code.config_folder.config import ConfigDir
from claude_code.launching import routing
from claude_code.program import probes
from claude_code.program.probes import LoginState
from node.accounts import config_files
from node.shell import cli, login_shell


def environment(config: ConfigDir, variables: dict[str, str]) -> dict[str, str]:
    """The environment for running the CLI outside a project, on an account with these variables."""
    return routing.without_routing(login_shell.login().cli_variables) | variables | config.variables


def ask(config: ConfigDir, variables: dict[str, str]) -> LoginState:
    """What `claude auth status` says, which takes a moment."""
    return cli.probe(probes.LOGIN, environment(config, variables), probes.parse_login)


def needs_login(config: ConfigDir, variables: dict[str, str]) -> bool:
    """Whether the account has no key, token or cloud of its own. Refuses if its settings cannot be used."""
    return not routing.has_credential(config_files.require(config.settings_file), variables)


def is_logged_in(config: ConfigDir, variables: dict[str, str]) -> bool:
    """Whether the account can make requests. Refuses if that cannot be found out."""
    return not needs_login(config, variables) or ask(config, variables).logged_in
