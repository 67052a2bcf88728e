"""Where the CLI keeps its configuration, and what that configuration means."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.launching.launch import PERMISSION_MODES, SETTINGS_FILE

USUAL_FOLDER = ".claude"  # in the user's home
STATE_FILE = ".claude.json"
CREDENTIALS_FILE = ".credentials.json"
PROJECT_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
MCP_FILE = ".mcp.json"  # in a project
HOOK_BLOCKERS = ("allowManagedHooksOnly", "disableAllHooks")


def section(settings: dict[str, Any], name: str) -> dict[str, Any]:
    value = settings.get(name)
    return value if isinstance(value, dict) else {}


def variables_in(settings: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in section(settings, "env").items()}


@dataclass(frozen=True)
class ConfigDir:
    """An account's config folder, on the agent's machine."""

    folder: str
    # Naming even the usual folder in CLAUDE_CONFIG_DIR moves .claude.json, and so logs the user out.
    is_named: bool

    @property
    def path(self) -> Path:
        return Path(self.folder)

    @property
    def variables(self) -> dict[str, str]:
        return {"CLAUDE_CONFIG_DIR": self.folder} if self.is_named else {}

    @property
    def settings_file(self) -> Path:
        return self.path / SETTINGS_FILE

    @property
    def state_file(self) -> Path:
        return (self.path if self.is_named else self.path.parent) / STATE_FILE


@dataclass(frozen=True)
class State:
    """What Commander uses of `.claude.json`."""

    variables: dict[str, str]
    has_logged_in: bool
    rate_limit_tier: str  # the subscription's, as the CLI noted it at login


def parse_state(state: dict[str, Any]) -> State:
    login = section(state, "oauthAccount")
    tier = login.get("userRateLimitTier") or login.get("organizationRateLimitTier") or ""
    return State(variables_in(state), "oauthAccount" in state, str(tier))


def known_projects(state: dict[str, Any]) -> list[str]:
    """The folders where the user has run the CLI."""
    return list(section(state, "projects"))


@dataclass(frozen=True)
class ManagedSettings:
    """An organisation's settings, which beat everything that a launch passes to the CLI.

    These are only the ones in files. A server or a device policy may deliver more.
    """

    folder: str
    settings: dict[str, Any]
    problems: list[str]  # one for each file that cannot be used

    @property
    def variables(self) -> dict[str, str]:
        return variables_in(self.settings)

    @property
    def forbids_other_rules(self) -> bool:
        """Whether only the organisation may say what is allowed without asking."""
        return self.settings.get("allowManagedPermissionRulesOnly") is True

    @property
    def hook_blocker(self) -> str:
        """The name of the setting that keeps a launch's hooks from running, or nothing."""
        return next((name for name in HOOK_BLOCKERS if self.settings.get(name) is True), "")


@dataclass(frozen=True)
class Config:
    """All the configuration that a CLI finds when it starts on one account, in one folder."""

    dir: ConfigDir
    settings: dict[str, Any]
    state: State
    project_settings: dict[str, dict[str, Any]]  # by path, the weaker first
    managed: ManagedSettings
    problems: list[str]  # one for each of the account's and the project's files that cannot be used

    @property
    def default_permission_mode(self) -> str:
        mode = section(self.settings, "permissions").get("defaultMode")
        return str(mode) if mode in PERMISSION_MODES else "manual"

    @property
    def layers(self) -> list[dict[str, Any]]:
        """Every settings file's content, the weakest first."""
        return [self.settings, *self.project_settings.values(), self.managed.settings]

    @property
    def disables_hooks(self) -> bool:
        said = [settings["disableAllHooks"] for settings in self.layers if "disableAllHooks" in settings]
        return bool(said) and said[-1] is True

    @property
    def may_ask_about_commands(self) -> bool:
        """Whether any of these settings has an `ask` rule for commands, or could not be read."""
        asked = [section(settings, "permissions").get("ask") for settings in self.layers]
        return bool(self.problems or self.managed.problems) or "Bash" in str(asked)
