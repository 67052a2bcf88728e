"""A terminal in which `claude auth login` runs for an account. It needs no browser on the server."""

import contextlib
import secrets
import shutil
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from accounts_app import logins
from accounts_app.models import Standing
from claude_code.config_folder import homes
from claude_code.launching import routing
from claude_code.terminal import login_screen, paste
from common import home
from common.errors import Conflict, NotFound, Unavailable
from core import accounts, audit, changes, cli_program
from core.models import Account
from node.holder import client as holder
from sessions_app import places

LIFETIME_S = 15 * 60
PATIENCE_S = 15  # a terminal that has just started may be slow to answer
COLUMNS, ROWS = 100, 40

_lock = threading.RLock()


@dataclass(frozen=True)
class LoginTerminal:
    state: str  # running, succeeded or failed
    text: str
    url: str | None


def _home() -> Path:
    return Path(settings.HOME) / "terminals" / "logins"


def _folder(account_id: int) -> Path:
    return _home() / str(account_id)


def _holder(account_id: int) -> holder.Holder:
    return holder.Holder(places.sockets() / f"login-{account_id}.sock", timeout=PATIENCE_S)


def start(*, actor: audit.Actor, account: Account) -> None:
    """Replaces any that is open."""
    if routing.replaces_login(account.config, accounts.variables(account)):
        raise Conflict(
            f"{account} has a key, a token or a cloud of its own, so a login would not be used. "
            "Change or remove those variables instead.",
            code="HAS_CREDENTIAL",
        )
    with _lock:
        close(account.pk)
        home.private_folder(places.sockets())
        try:
            holder.start(
                argv=[cli_program.path(), *login_screen.ARGUMENTS],
                env=accounts.environment(account),
                socket_path=_holder(account.pk).socket_path,
                state_dir=_folder(account.pk),
                cols=COLUMNS,
                rows=ROWS,
            )
        except holder.HolderStartError as error:
            raise Conflict(f"The login could not start: {error}", code="LAUNCH_FAILED") from error
    audit.record(actor, "account.login", account)


def look(account: Account) -> LoginTerminal:
    with _lock:
        if not _folder(account.pk).is_dir():
            raise NotFound("No login is open for this account. Start one.", code="NO_LOGIN")
        try:
            shown = _holder(account.pk).screen()
        except holder.HolderTimeout as error:
            raise Unavailable(f"{error} Start the login again.") from error
        except holder.HolderGone:
            return _ended(account)
    text = login_screen.unwrapped(shown.text, shown.cols)
    return LoginTerminal("running", text, login_screen.link(text))


def _ended(account: Account) -> LoginTerminal:
    ending = holder.read_ending(_folder(account.pk))
    if ending is None or ending.stopped or ending.exit_code != 0:
        return LoginTerminal("failed", ending.text.strip() if ending else "", None)
    if not (noted := _folder(account.pk) / "noted").exists():
        noted.touch()
        with contextlib.suppress(OSError):
            homes.skip_onboarding(account.config)
        Standing.objects.filter(account=account).update(login_expires_at=None)
        logins.note_logged_in(account.pk)
        changes.announce(accounts.TOPIC)
    return LoginTerminal("succeeded", ending.text.strip(), None)


def type_line(account: Account, text: str) -> None:
    """Not audited, since it is a one-time code."""
    keys = " ".join(paste.clean(text).split()).encode() + paste.ENTER
    try:
        _holder(account.pk).type_once(secrets.token_hex(8), keys)
    except (holder.HolderGone, holder.HolderTimeout) as error:
        raise Conflict("This login has ended. Start it again.", code="NO_LOGIN") from error


def close(account_id: int) -> None:
    with _lock:
        if _folder(account_id).is_dir():
            try:
                _holder(account_id).stop()
            except (holder.HolderGone, holder.HolderTimeout):
                if holder.read_ending(_folder(account_id)) is None:
                    holder.sweep(_folder(account_id))
            shutil.rmtree(_folder(account_id), ignore_errors=True)


def tidy() -> None:
    """Notices a login that nobody watched to its end, and closes those that were left open."""
    with _lock:
        for folder in list(_home().glob("[0-9]*")):
            account = Account.objects.filter(pk=folder.name).first()
            if account and holder.read_ending(folder):
                _ended(account)
            if account is None or time.time() - folder.stat().st_mtime > LIFETIME_S:
                close(int(folder.name))
