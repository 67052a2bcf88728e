"""`commander serve`."""

import contextlib
import errno
import json
import logging
import os
import socket
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.management.base import BaseCommand, CommandError

from common import home, json_files
from common.errors import Refusal
from core import audit, background, cli_program, first_run, keys
from operations import ownership

DEFAULT_PORT = 8642
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, seed and serve. The first run prints a one-time link to create the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument(
            "--port", type=int, default=DEFAULT_PORT, help="0 takes any free one (%(default)s)"
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from commander_site.web_server import serve_forever  # slow to load, so not for `--help`

        audit.logger.setLevel(logging.INFO)
        if not finders.find("console/main.js"):
            self.stderr.write("The console is not built, so only the API works. Start with scripts/run.")
        try:
            with self.sole_server(), self.listen(host, port) as listener:
                keys.verify()
                ownership.require()
                url = self.address(host, listener.getsockname()[1])
                with background.running(), self.advertised(url):
                    public_url = settings.PUBLIC_URL or url
                    cut_off = serve_forever(listener, on_ready=lambda: self.announce(public_url))
        except (Refusal, home.UnsafeFolder) as error:
            raise CommandError(error) from error
        if cut_off:
            os._exit(0)  # Python would wait for their threads, perhaps beside the next server

    @contextlib.contextmanager
    def sole_server(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(home.locked(settings.HOME / "server.lock", wait=False))
            except BlockingIOError:
                raise CommandError(
                    f"Another Commander is already serving {settings.HOME}{self.whereabouts()}. "
                    "Use that one, stop it, or set COMMANDER_HOME to another folder."
                ) from None
            yield

    def whereabouts(self) -> str:
        if not (other := json_files.read(settings.HOME / "server.json").content):  # it is still starting
            return ""
        return f" at {settings.PUBLIC_URL or other['url']}/ (pid {other['pid']})"

    def listen(self, host: str, port: int) -> socket.socket:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family, backlog=512)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise CommandError(
                    f"Port {port} on {host} is already in use. "
                    "Stop what uses it, or choose another with --port."
                ) from None
            raise CommandError(
                f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
            ) from None
        listener.setblocking(False)
        return listener

    def address(self, host: str, port: int) -> str:
        if host in EVERY_ADDRESS:
            settings.ALLOWED_HOSTS.append("*")
            host = "127.0.0.1" if host == "0.0.0.0" else "::1"
        name = f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        return f"http://{name}:{port}{settings.BASE_PATH}"

    @contextlib.contextmanager
    def advertised(self, url: str) -> Iterator[None]:
        """Lets programs on this machine find the server."""
        path = settings.HOME / "server.json"
        path.write_text(json.dumps({"format": 1, "url": url, "pid": os.getpid()}))
        try:
            yield
        finally:
            path.unlink(missing_ok=True)

    def announce(self, url: str) -> None:
        if problem := cli_program.status().problem:
            self.stderr.write(problem)
        self.stdout.write(f"Commander is serving {url}/ from {settings.HOME}")
        if first_run.is_pending():
            self.stdout.write(
                f"Create the admin here (the link works once): {url}/setup?token={first_run.token()}"
            )
        self.stdout.flush()
