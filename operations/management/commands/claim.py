from typing import Any

from django.conf import settings

from core import audit
from core.commands import ServiceCommand
from operations import ownership


class Command(ServiceCommand):
    help = "Make this home the owner of the database in DATABASE_URL, when the home that owned it is lost."

    def handle(self, *args: Any, **options: Any) -> None:
        ownership.claim(actor=audit.COMMAND_LINE)
        self.stdout.write(f"The database belongs to {settings.HOME}.")
