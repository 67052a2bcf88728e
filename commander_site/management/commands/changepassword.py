import getpass
from typing import Any

from django.conf import settings
from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User
from django.core.management.base import CommandError, CommandParser

from core import audit, passwords


class Command(changepassword.Command):
    help = "Set a user's password."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--end-tokens", action="store_true", help="also end the user's API tokens")

    def handle(self, *args: Any, end_tokens: bool, **options: Any) -> str:
        if not settings.HAS_PASSWORDS:
            raise CommandError(passwords.OFF)
        outcome = str(super().handle(*args, **options))
        user = User.objects.get(username=options["username"] or getpass.getuser())
        names = ", ".join(user.api_tokens.values_list("name", flat=True))
        passwords.record_change(actor=audit.COMMAND_LINE, user=user, end_tokens=end_tokens)
        if names and end_tokens:
            return f"{outcome}\nThese API tokens were ended: {names}."
        if names:
            return (
                f"{outcome}\nThese API tokens still work: {names}. "
                "To end them, run this again with --end-tokens, or delete them in admin."
            )
        return outcome
