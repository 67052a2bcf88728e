import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import DatabaseError
from django.template.defaultfilters import filesizeformat

from core import audit, keys, startup
from core.commands import ServiceCommand
from operations import ownership
from operations.backups import making


class Command(ServiceCommand):
    help = "Write the database, the archive and every stored file to one file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as commander.tar.zst")
        parser.add_argument("--with-key", action="store_true", help="include the encryption key")

    def handle(self, *args: Any, file: Path, with_key: bool, **options: Any) -> None:
        target = file.expanduser().absolute()
        if not target.parent.is_dir():
            raise CommandError(f"The folder {target.parent} does not exist.")
        if startup.is_new():
            raise CommandError(
                f"Commander has never run in {settings.HOME}, so there is nothing to back up. "
                "Set COMMANDER_HOME and DATABASE_URL as they are for the server."
            )
        startup.prepare()
        try:
            ownership.refuse_stranger()
            call_command("scan", stdout=self.stderr)  # so that the archive has the latest turns
            making.back_up(actor=audit.COMMAND_LINE, target=target, with_key=with_key)
        except (OSError, DatabaseError, sqlite3.Error) as error:
            raise CommandError(f"No backup was made: {error}") from error
        self.stdout.write(f"Wrote {target} ({filesizeformat(target.stat().st_size)}).")
        if with_key:
            self.stdout.write("It holds the encryption key, so whoever has the file can read every secret.")
        else:
            self.stdout.write(
                f"The encryption key is left out, and the secrets cannot be restored without it. Keep "
                f"{keys.location()} somewhere else, or add --with-key."
            )
