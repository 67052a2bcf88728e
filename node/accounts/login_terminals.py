"""Terminals in which `claude auth login` runs for an account. They need no browser on the machine."""

import contextlib
import secrets
import shutil
import threading
import time
from pathlib import Path

from claude_code.config_folder.config import ConfigDir
from claude_code.launching import routing
from claude_code.terminal import login_screen, paste
from common.errors import Conflict, NotFound, Unavailable
from common.home import private_folder, socket_folder
from node.accounts import config_files, config_writes, login_state
from node.accounts.data import LoginScreen, OpenLogin
from node.holder import client as holder
from node.shell import cli

PATIENCE_S = 15  # a terminal that has just started may be slow to answer
COLUMNS, ROWS = 100, 40


class LoginTerminals:
    """`node.logins`: at most one login terminal for each account."""

    def __init__(self, home: Path) -> None:
        self._sockets = socket_folder(home)
        self._folders = home / "terminals" / "logins"
        self._lock = threading.RLock()

    def start(self, account_id: int, config: ConfigDir, variables: dict[str, str]) -> None:
        """Opens a login terminal, in place of any that the account has."""
        if routing.replaces_login(config_files.require(config.settings_file), variables):
            raise Conflict(
                "This account has a key, a token or a cloud of its own, so a login would not be used. "
                "Change or remove those variables instead.",
                code="HAS_CREDENTIAL",
            )
        with self._lock:
            self.close(account_id)
            private_folder(self._sockets)
            try:
                holder.start(
                    argv=[cli.path(), *login_screen.ARGUMENTS],
                    env=login_state.environment(config, variables),
                    socket_path=self._holder(account_id).socket_path,
                    state_dir=self._folder(account_id),
                    cols=COLUMNS,
                    rows=ROWS,
                )
            except holder.HolderStartError as error:
                raise Conflict(f"The login could not start: {error}", code="LAUNCH_FAILED") from error

    def look(self, account_id: int, config: ConfigDir) -> LoginScreen:
        """What the terminal shows. The first look after a success also spares the account the onboarding."""
        with self._lock:
            if not self._folder(account_id).is_dir():
                raise NotFound("No login is open for this account. Start one.", code="NO_LOGIN")
            try:
                shown = self._holder(account_id).screen()
            except holder.HolderTimeout as error:
                raise Unavailable(f"{error} Start the login again.") from error
            except holder.HolderGone:
                return _last_screen(self._folder(account_id), config)
        text = login_screen.unwrapped(shown.text, shown.cols)
        return LoginScreen("running", text, login_screen.link(text))

    def type_line(self, account_id: int, text: str) -> None:
        keys = " ".join(paste.clean(text).split()).encode() + paste.ENTER
        try:
            self._holder(account_id).type_once(secrets.token_hex(8), keys)
        except (holder.HolderGone, holder.HolderTimeout) as error:
            raise Conflict("This login has ended. Start it again.", code="NO_LOGIN") from error

    def close(self, account_id: int) -> None:
        folder = self._folder(account_id)
        with self._lock:
            if folder.is_dir():
                try:
                    self._holder(account_id).stop()
                except (holder.HolderGone, holder.HolderTimeout):
                    if holder.read_ending(folder) is None:
                        holder.sweep(folder)
                shutil.rmtree(folder, ignore_errors=True)

    def list_open(self) -> list[OpenLogin]:
        with self._lock:
            return [
                OpenLogin(
                    account_id=int(folder.name),
                    has_ended=holder.read_ending(folder) is not None,
                    age_s=time.time() - folder.stat().st_mtime,
                )
                for folder in self._folders.glob("[0-9]*")
            ]

    def _folder(self, account_id: int) -> Path:
        return self._folders / str(account_id)

    def _holder(self, account_id: int) -> holder.Holder:
        return holder.Holder(self._sockets / f"login-{account_id}.sock", timeout=PATIENCE_S)


def _last_screen(folder: Path, config: ConfigDir) -> LoginScreen:
    ending = holder.read_ending(folder)
    if ending is None or ending.stopped or ending.exit_code != 0:
        return LoginScreen("failed", ending.text.strip() if ending else "")
    is_news = not (folder / "noted").exists()
    if is_news:
        (folder / "noted").touch()
        with contextlib.suppress(OSError):
            config_writes.skip_onboarding(config)
    return LoginScreen("succeeded", ending.text.strip(), has_just_succeeded=is_news)
