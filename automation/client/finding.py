"""Which server to call, and with which token."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from automation.client import LOCAL_TOKEN_FILE
from automation.client.exits import Exit, Failure
from common import home
from vault.command_line import SESSION_VARIABLE

ENDED = "ended"  # no session's token, so what an ended session left running starts no run
HOW_TO_START = "Start one with `commander serve`, or set COMMANDER_URL and COMMANDER_TOKEN."


@dataclass(frozen=True)
class Address:
    url: str
    token: str
    is_local: bool
    agent_token: str = ""  # of the session that this command runs in, if that is this server's


def locate() -> Address:
    folder = _home()
    local_url = _advertised(folder)
    url = os.environ.get("COMMANDER_URL", "").strip().rstrip("/") or local_url
    if not url:
        raise Failure(f"No server is running on {folder}. {HOW_TO_START}", Exit.NO_SERVER)
    if not _is_web_address(url):
        raise Failure(f"COMMANDER_URL is {url!r}. Write it as http://127.0.0.1:8642.", Exit.MISUSED)
    token = os.environ.get("COMMANDER_TOKEN", "").strip()
    if not token and url == local_url:  # the home's token is for the home's server alone
        token = _read(folder / LOCAL_TOKEN_FILE).strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Failure(
            f"Set COMMANDER_TOKEN to a token of {url}. `commander token USER` on that server prints one.",
            Exit.MISUSED,
        )
    return Address(url, token, is_local=url == local_url, agent_token=_agent_token(url))


def _agent_token(url: str) -> str:
    contact = os.environ.get(SESSION_VARIABLE)
    if not contact or url != _advertised(Path(contact).parent.parent.parent):
        return ""
    try:
        return str(json.loads(_read(Path(contact)))["token"])
    except (ValueError, KeyError, TypeError):
        return ENDED


def _home() -> Path:
    """A session has no COMMANDER_HOME, but its contact file lies in <home>/runtime/<launch>."""
    contact = os.environ.get(SESSION_VARIABLE)
    if contact and not os.environ.get("COMMANDER_HOME"):
        return Path(contact).parent.parent.parent
    return home.locate()


def _advertised(folder: Path) -> str:
    """A killed server leaves its file behind, and its port may by now be another program's."""
    try:
        server = json.loads(_read(folder / "server.json"))
        os.kill(server["pid"], 0)
        return str(server["url"])
    except (OSError, ValueError, KeyError, TypeError, OverflowError):
        return ""


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
