"""Reads a Claude config folder and a project's settings. Only `homes` writes to the former."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.launching.launch import PERMISSION_MODES


def read_object(path: Path) -> dict[str, Any]:
    """The JSON object in a file of the CLI's, or nothing if it is absent, half written or broken."""
    try:
        value = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def section(settings: dict[str, Any], name: str) -> dict[str, Any]:
    value = settings.get(name)
    return value if isinstance(value, dict) else {}


def project_settings(project: Path) -> dict[Path, dict[str, Any]]:
    paths = [project / ".claude" / name for name in ("settings.json", "settings.local.json")]
    return {path: read_object(path) for path in paths}


def usual_config_dir() -> Path:
    return Path.home() / ".claude"


@dataclass(frozen=True)
class ConfigDir:
    path: Path
    # Naming even the usual folder in CLAUDE_CONFIG_DIR moves .claude.json, and so logs the user out.
    is_named: bool

    @property
    def variables(self) -> dict[str, str]:
        return {"CLAUDE_CONFIG_DIR": str(self.path)} if self.is_named else {}

    def settings(self) -> dict[str, Any]:
        return read_object(self.path / "settings.json")

    @property
    def state_file(self) -> Path:
        return (self.path if self.is_named else self.path.parent) / ".claude.json"

    def state(self) -> dict[str, Any]:
        return read_object(self.state_file)

    def known_projects(self) -> list[str]:
        """The folders where the user has run the CLI."""
        return list(section(self.state(), "projects"))

    def rate_limit_tier(self) -> str:
        """The subscription's, as the CLI noted it at login."""
        login = section(self.state(), "oauthAccount")
        return str(login.get("userRateLimitTier") or login.get("organizationRateLimitTier") or "")

    def default_permission_mode(self) -> str:
        mode = section(self.settings(), "permissions").get("defaultMode")
        return str(mode) if mode in PERMISSION_MODES else "manual"
