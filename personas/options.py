"""This app's settings."""

from typing import Any

from core.options import Option
from personas import descriptor

CONFIG_ENABLED = Option(
    "cc_config_enabled", True, "Whether the layers of Claude Code settings reach a launch."
)
INSTANCE_CONFIG: Option[dict[str, Any]] = Option(
    "cc_config",
    {},
    "The lowest layer of Claude Code settings. Claude Code defaults has a form for it.",
    check=lambda config: descriptor.require_valid("instance", config),
)
