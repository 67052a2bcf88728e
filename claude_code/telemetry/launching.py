"""The part of a launch that sends its events to Commander's receiver."""

import secrets
from collections.abc import Mapping
from pathlib import Path

import msgspec

from claude_code.config_folder.config import Config, section
from claude_code.launching.launch import LaunchPart
from claude_code.telemetry import forwarding
from claude_code.telemetry.forwarding import Collector

FORMAT = 1
CONTACT_FILE = "telemetry.json"
SWITCH = "CLAUDE_CODE_ENABLE_TELEMETRY"
NAMES_CONVERSATION = "OTEL_METRICS_INCLUDE_SESSION_ID"  # it decides for log events too
EXPORT_EVERY_MS = 200
# For a user with no telemetry of their own. Switching it on would wake what they have set for other programs.
ONLY_FOR_COUNTING = {
    NAMES_CONVERSATION: "true",
    "OTEL_METRICS_EXPORTER": "none",
    "OTEL_TRACES_EXPORTER": "none",
    "OTEL_LOG_USER_PROMPTS": "0",
    "OTEL_LOG_ASSISTANT_RESPONSES": "0",
    "OTEL_LOG_TOOL_DETAILS": "0",
    "OTEL_LOG_TOOL_CONTENT": "0",
    "OTEL_LOG_RAW_API_BODIES": "0",
}
MANAGED_NOTE = (
    "Managed settings decide where telemetry goes, so side requests reach the ledger when the session ends."
)
NAMELESS_NOTE = f"{NAMES_CONVERSATION} is off, so side requests reach the ledger when the session ends."
FORWARDED_NOTE = "Log events pass through Commander on their way to your telemetry collector."


class Contact(msgspec.Struct, frozen=True):
    """What the receiver needs to know of one launch. It lies in the launch's folder."""

    port: int
    token: str
    account_id: int
    collector: Collector | None = None
    format: int = FORMAT


def is_switched_on(variables: Mapping[str, str]) -> bool:
    return _is_on(variables.get(SWITCH, ""))


def _is_on(value: str) -> bool:
    return value.strip().lower() in ("1", "true", "yes", "on")


def part(
    *, port: int, launch_id: str, account_id: int, variables: Mapping[str, str], config: Config
) -> LaunchPart:
    """The part that sends a launch's events to the receiver.

    `variables` are those that the CLI would have without this part.
    """
    if any(
        name == SWITCH or name.startswith(("OTEL_LOGS_", "OTEL_EXPORTER_"))
        for name in config.managed.variables
    ):
        return LaunchPart(receipt={"notes": [MANAGED_NOTE]})
    is_own = is_switched_on(variables)
    if is_own and not _is_on(variables.get(NAMES_CONVERSATION, "true")):
        return LaunchPart(receipt={"notes": [NAMELESS_NOTE]})  # its events could not be counted
    collector = forwarding.collector_of(variables) if is_own and not _is_opted_out(config) else None
    wants_protobuf = collector is not None and collector.protocol != forwarding.JSON
    contact = Contact(port, secrets.token_hex(32), account_id, collector)
    ours = {
        SWITCH: "1",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_LOGS_EXPORT_INTERVAL": str(EXPORT_EVERY_MS),
        # The token is in the address, so that the headers stay the user's.
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"http://127.0.0.1:{port}/{launch_id}/{contact.token}",
        "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL": forwarding.PROTOBUF if wants_protobuf else forwarding.JSON,
        "OTEL_EXPORTER_OTLP_LOGS_COMPRESSION": "none",
    }
    if is_own and "console" in variables.get("OTEL_LOGS_EXPORTER", ""):
        ours["OTEL_LOGS_EXPORTER"] = "otlp,console"
    return LaunchPart(
        settings={"env": ours if is_own else ours | ONLY_FOR_COUNTING},
        files={CONTACT_FILE: msgspec.json.encode(contact)},
        receipt={"notes": [FORWARDED_NOTE]} if collector else {},
    )


def _is_opted_out(config: Config) -> bool:
    """Whether the project keeps its events private.

    A project may keep its events from the user's collector. It cannot send them anywhere.
    """
    files = config.project_settings.values()
    return any(section(settings, "env").get("OTEL_LOGS_EXPORTER") == "none" for settings in files)


def read_contact(runtime_dir: Path) -> Contact | None:
    """Reads a launch's contact file. None for a launch that has ended, or that sends no events."""
    try:
        contact = msgspec.json.decode((runtime_dir / CONTACT_FILE).read_bytes(), type=Contact)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None
    return contact if contact.format == FORMAT else None
