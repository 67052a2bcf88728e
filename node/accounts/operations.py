"""`node.accounts`: an account's config folder, its login, and questions that are billed to it."""

from pathlib import Path

from claude_code.config_folder.config import ConfigDir
from claude_code.program.one_shot import ModelAnswer, Question
from node.accounts import (
    command_files,
    config_files,
    config_writes,
    daemon,
    hook_files,
    login_state,
    one_shots,
)


class Accounts:
    def __init__(self, home: Path) -> None:
        self._home = home

    users_own = staticmethod(config_files.users_own)
    read_config = staticmethod(config_files.read_config)
    managed_settings = staticmethod(config_files.managed_settings)
    known_projects = staticmethod(config_files.known_projects)
    slash_commands = staticmethod(command_files.find)
    has_denying_extension = staticmethod(hook_files.may_deny)
    examine = staticmethod(config_files.examine)
    roster = staticmethod(daemon.roster)
    needs_login = staticmethod(login_state.needs_login)
    login_state = staticmethod(login_state.ask)
    make_folder = staticmethod(config_writes.make_folder)
    shareable = staticmethod(config_writes.shareable)
    share = staticmethod(config_writes.share)
    prepare_move = staticmethod(config_writes.prepare_move)

    def ask(
        self, question: Question, config: ConfigDir, variables: dict[str, str], instead: dict[str, str] | None
    ) -> ModelAnswer:
        """Puts one question to a model. `instead` replaces the account's routing."""
        return one_shots.ask(question, config, variables, instead, self._home)

    def ask_once(
        self,
        job: str,
        question: Question,
        config: ConfigDir,
        variables: dict[str, str],
        instead: dict[str, str] | None,
    ) -> ModelAnswer:
        """As `ask`. On a host it outlives its link, and `job` gets the same answer until it is forgotten."""
        return self.ask(question, config, variables, instead)
