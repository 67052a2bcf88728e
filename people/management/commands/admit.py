import json
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from core import audit
from core.commands import ServiceCommand
from people import admission


class Command(ServiceCommand):
    help = "Make a user an admin, and print a link that logs them in once, with no password or provider."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", help="created if need be")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        token = admission.admit(actor=audit.COMMAND_LINE, username=user)
        minutes = settings.PASSWORD_RESET_TIMEOUT // 60
        self.stderr.write(f"{user} is an admin. This link logs them in once, within {minutes} minutes.")
        self.stdout.write(f"{settings.PUBLIC_URL or self.own_address()}/login/link?token={token}")

    def own_address(self) -> str:
        try:
            return str(json.loads((settings.HOME / "server.json").read_text())["url"])
        except (OSError, ValueError, KeyError):
            self.stderr.write("The server is not running. Start it, and put its address before this path.")
            return ""
