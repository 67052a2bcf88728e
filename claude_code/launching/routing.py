"""Decides who is billed: the account alone, whatever a shell or a project's settings say."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import Config, section, variables_in
from claude_code.launching.launch import LaunchPart

API_KEY = "ANTHROPIC_API_KEY"

# Each of these proves who is calling, so an account that has one needs no login.
CREDENTIAL_VARIABLES = (
    API_KEY,
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CONFIG_DIR",
    "ANTHROPIC_FEDERATION_RULE_ID",
    "ANTHROPIC_IDENTITY_TOKEN",
    "ANTHROPIC_IDENTITY_TOKEN_FILE",
    "ANTHROPIC_PROFILE",
    "ANTHROPIC_UNIX_SOCKET",
    "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR",
)

# These of them are the secret itself. The others name a file, a socket or the like.
TOKEN_VARIABLES = (API_KEY, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_IDENTITY_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")

# A cloud needs no login either, while its switch is on.
CLOUD_SWITCHES = (
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_GATEWAY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_VERTEX",
)

# These say where requests go, or matter only to a cloud. A login works beside them.
ENDPOINT_VARIABLES = (
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_AWS_BASE_URL",
    "ANTHROPIC_AWS_WORKSPACE_ID",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_BASE_URL",
    "ANTHROPIC_FOUNDRY_RESOURCE",
    "ANTHROPIC_GOOGLE_CLOUD_BASE_URL",
    "ANTHROPIC_GOOGLE_CLOUD_PROJECT",
    "ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID",
    "ANTHROPIC_ORGANIZATION_ID",
    "ANTHROPIC_VERTEX_BASE_URL",
    "ANTHROPIC_VERTEX_PROJECT_ID",
    "ANTHROPIC_WORKSPACE_ID",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_CUSTOM_OAUTH_URL",
    "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST",
)

# By the CLI's alias for each family.
FAMILY_PINS = {
    family: f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL" for family in ("fable", "opus", "sonnet", "haiku")
}

# A model's name belongs to one provider, so it is wrong on any other account.
MODEL_VARIABLES = (
    *(
        f"{pin}{detail}"
        for pin in (*FAMILY_PINS.values(), "ANTHROPIC_CUSTOM_MODEL_OPTION")
        for detail in ("", "_NAME", "_DESCRIPTION", "_SUPPORTED_CAPABILITIES")
    ),
    "ANTHROPIC_DEFAULT_MODEL",
    "ANTHROPIC_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "CLAUDE_CODE_WEB_SEARCH_MODEL",
    "CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL",
)

ROUTING_VARIABLES = (*CREDENTIAL_VARIABLES, *CLOUD_SWITCHES, *ENDPOINT_VARIABLES, *MODEL_VARIABLES)

# Other tools use these too, so they are routing only while the cloud's switch is on.
CLOUD_VARIABLES = {
    "CLAUDE_CODE_USE_BEDROCK": (
        "AWS_ACCESS_KEY_ID",
        "AWS_PROFILE",
        "AWS_REGION",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
    ),
    "CLAUDE_CODE_USE_VERTEX": ("CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT"),
}

# A running CLI sets these for its children. A CLI that sees them believes that it is nested.
PARENT_MARKERS = (
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
)

# With one of these among its custom headers, the CLI asks for no login. It still uses one that it has.
CREDENTIAL_HEADER = re.compile(r"^\s*(authorization|x-api-key)\s*:", re.IGNORECASE | re.MULTILINE)

KEY_FILE = "api-key"
SHELL_SETUP_FILE = "shell-setup.sh"


@dataclass(frozen=True)
class ModelPin:
    """The model that an account's variable makes one of the CLI's aliases stand for."""

    alias: str
    variable: str
    model: str


def model_pins(variables: Mapping[str, str]) -> dict[str, ModelPin]:
    """The pins among an account's variables, by family."""
    return {
        family: ModelPin(family, name, variables[name])
        for family, name in FAMILY_PINS.items()
        if variables.get(name)
    }


def routing_names(variables: Mapping[str, Any]) -> list[str]:
    clouds = [name for switch, names in CLOUD_VARIABLES.items() if variables.get(switch) for name in names]
    return [*ROUTING_VARIABLES, *clouds]


def routing_in(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: variables[name] for name in routing_names(variables) if variables.get(name)}


def without_routing(variables: Mapping[str, str]) -> dict[str, str]:
    unwanted = {*ROUTING_VARIABLES, *PARENT_MARKERS}
    return {name: value for name, value in variables.items() if name not in unwanted}


def own_variables(settings: dict[str, Any], account_variables: Mapping[str, str]) -> dict[str, str]:
    """An account's variables, over those of its own settings.json."""
    return {**variables_in(settings), **account_variables}


def has_credential(settings: dict[str, Any], account_variables: Mapping[str, str]) -> bool:
    """Whether the account can make requests without a login."""
    headers = own_variables(settings, account_variables).get("ANTHROPIC_CUSTOM_HEADERS", "")
    return replaces_login(settings, account_variables) or bool(CREDENTIAL_HEADER.search(headers))


def has_portable_credential(variables: Mapping[str, str]) -> bool:
    """Whether these variables would pay on another machine too, where no file or helper of this one is."""
    pointers = set(CREDENTIAL_VARIABLES) - set(TOKEN_VARIABLES)
    return has_credential({}, {name: value for name, value in variables.items() if name not in pointers})


def replaces_login(settings: dict[str, Any], account_variables: Mapping[str, str]) -> bool:
    """Whether the account brings a key, a token or a cloud, which the CLI would prefer to any login."""
    own = own_variables(settings, account_variables)
    uses_cloud = any(
        own.get(name, "").strip().lower() in ("1", "true", "yes", "on") for name in CLOUD_SWITCHES
    )
    return uses_cloud or any(map(own.get, CREDENTIAL_VARIABLES)) or bool(settings.get("apiKeyHelper"))


def pinned_routing(
    *,
    config: Config,
    account_variables: Mapping[str, str],
    shell_variables: Mapping[str, str],
    runtime_dir: Path,
    instead: Mapping[str, str] | None = None,
) -> LaunchPart:
    """The part that decides who is billed.

    `env` in --settings beats a project's, so every routing name is set there, most of them to "".

    `instead` replaces all of the account's own routing.
    """
    own = own_variables(config.settings, account_variables)
    if instead:
        own = {**without_routing(own), **instead}
        account_variables = {**without_routing(account_variables), **instead}
    chosen = {**without_routing(shell_variables), **own}
    pins = {name: chosen.get(name, "") for name in routing_names(chosen)} | dict(account_variables)
    files = {}
    key_helper = config.settings.get("apiKeyHelper") or ""
    if api_key := pins[API_KEY]:
        # As a variable, a key opens a dialog and reaches every command that the agent runs.
        files[KEY_FILE] = api_key
        key_helper = f"cat {shlex.quote(str(runtime_dir / KEY_FILE))}"
        pins[API_KEY] = ""
    files[SHELL_SETUP_FILE] = _shell_setup(pins, chosen.get("CLAUDE_ENV_FILE"))
    passed = {name: value for name, value in account_variables.items() if name != API_KEY}
    setup = {"CLAUDE_ENV_FILE": str(runtime_dir / SHELL_SETUP_FILE)}
    return LaunchPart(
        settings={"env": pins | setup, "apiKeyHelper": key_helper},
        variables=passed | config.dir.variables | setup,
        files=files,
    )


def _shell_setup(pins: Mapping[str, str], users_own: str | None) -> str:
    """The script that unsets the blanked variables.

    To an SDK or a .env loader an empty variable is a set one, so the agent's commands get none.
    """
    blank = [name for name, value in pins.items() if not value and name.isidentifier()]
    lines = [f"unset {' '.join(blank)}"]
    if users_own:
        lines.append(f". {shlex.quote(users_own)}")
    return "\n".join(lines) + "\n"


def project_warnings(config: Config) -> list[str]:
    warnings = []
    for path, settings in config.project_settings.items():
        names = [name for name in ROUTING_VARIABLES if section(settings, "env").get(name)]
        if settings.get("apiKeyHelper"):
            names.append("apiKeyHelper")
        if names and path != str(config.dir.settings_file):
            warnings.append(
                f"{path} sets {', '.join(names)}. That is ignored: "
                "the account decides who is billed, and for which models."
            )
    return warnings
