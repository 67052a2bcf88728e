import sys
from typing import Any

from django.core.management.base import BaseCommand
from django.template.defaultfilters import filesizeformat

from transcripts.scanning import command_line, statistics


class Command(BaseCommand):
    help = "Bring usage, search and the archive up to date, then exit."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        command_line.scan(sys.stderr)
        found = statistics.gather()
        self.stdout.write(
            f"{found.total:,} transcripts ({filesizeformat(found.bytes)}) are up to date: "
            f"{found.primary:,} primary, {found.subagent:,} of sub-agents, {found.unknown:,} unknown."
        )
        for line in command_line.problem_lines():
            self.stderr.write(line)
        if found.alert:
            self.stderr.write(statistics.alert_message(found))
