from typing import Any

from django.core.management.base import BaseCommand

from transcripts.scanning import indexer


class Command(BaseCommand):
    help = "Keep scanning until standard input ends. `commander serve` runs this itself."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        indexer.scan_until_input_ends()
