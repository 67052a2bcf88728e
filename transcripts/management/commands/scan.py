import sys
from typing import Any

from django.template.defaultfilters import filesizeformat

from core.commands import ServiceCommand
from transcripts.scanning import command_line, statistics


class Command(ServiceCommand):
    help = "Bring usage, search and the archive up to date, then exit."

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
