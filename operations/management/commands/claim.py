from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from core import audit
from operations import ownership


class Command(BaseCommand):
    help = "Make this home the owner of the database in DATABASE_URL, when the home that owned it is lost."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            ownership.claim(actor=audit.COMMAND_LINE)
        except ownership.OtherHome as refusal:
            raise CommandError(refusal) from None
        self.stdout.write(f"The database belongs to {settings.HOME}.")
