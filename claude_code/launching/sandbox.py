"""The CLI's own sandbox for shell commands."""

import re
from collections.abc import Sequence
from pathlib import Path

from claude_code.launching.launch import LaunchPart
from claude_code.launching.routing import ROUTING_VARIABLES


def confined(*, hidden: Sequence[Path], shown: Sequence[Path]) -> LaunchPart:
    """The part that sandboxes commands.

    Commands see nothing in `hidden` but `shown`, and not the account's token.

    `enabled` alone would fall back to no sandbox.
    """
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"denyRead": list(map(str, hidden)), "allowRead": list(map(str, shown))},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in ROUTING_VARIABLES]},
    }
    return LaunchPart(settings={"sandbox": sandbox}, receipt={"sandbox": True})


def without_questions() -> LaunchPart:
    """The part that lets sandboxed commands run without a permission request."""
    return LaunchPart(
        settings={"sandbox": {"autoAllowBashIfSandboxed": True}}, receipt={"sandbox_auto_allow": True}
    )


def without_network_questions() -> LaunchPart:
    """The part that refuses a host which no setting allows. Asking takes the terminal."""
    return LaunchPart(settings={"sandbox": {"network": {"strictAllowlist": True}}})


def without_network() -> LaunchPart:
    """The part that refuses every host, even one that the user's or the project's settings allow."""
    network = {"strictAllowlist": True, "deniedDomains": ["*"]}
    return LaunchPart(settings={"sandbox": {"network": network}})


def denied_to_tools(tool: str, folder: Path, patterns: Sequence[str]) -> LaunchPart:
    """The part that denies paths to a file tool.

    Read and Edit run outside the sandbox, so each needs rules of its own, even in bypass mode.
    """
    return LaunchPart(settings={"permissions": {"deny": _rules(tool, folder, patterns)}})


def asked_of_tools(tool: str, folder: Path, patterns: Sequence[str]) -> LaunchPart:
    """The part that has a file tool ask for paths, whatever allows them.

    The sandbox takes over a denial, and on Linux would mount over each file that a pattern matches.
    """
    return LaunchPart(settings={"permissions": {"ask": _rules(tool, folder, patterns)}})


def _rules(tool: str, folder: Path, patterns: Sequence[str]) -> list[str]:
    literal = re.sub(r"([\[\]*?\\])", r"\\\1", str(folder))
    return [f"{tool}(/{literal}/{name})" for name in patterns]
