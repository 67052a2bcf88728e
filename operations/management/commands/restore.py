from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import DatabaseError

from core import audit, keys
from core.commands import ServiceCommand
from core.models import Host, Project
from operations.backups import restoring


class Command(ServiceCommand):
    help = "Fill an empty home, and an empty database, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="what `commander backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            backup = restoring.restore(actor=audit.COMMAND_LINE, source=file.expanduser().absolute())
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Nothing was restored: {error}") from error
        self.stdout.write(f"Restored the backup of {backup.created_at:%Y-%m-%d %H:%M %Z} to {settings.HOME}.")
        try:
            keys.verify()
        except keys.KeyProblem as problem:
            self.stdout.write(f"The backup does not hold its key. {problem}")
        if Host.objects.filter(phase="").exists():
            self.stdout.write("Its hosts count as lost. Once the original has stopped, try each one again.")
        if Project.objects.filter(max_running_tasks=0).exists():
            self.stdout.write("Queues of tasks are paused. Press Limit on the Tasks page to let each go on.")
        self.stdout.write("Accounts' logins are in no backup. `commander doctor` shows which to renew.")
