import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from django.template.defaultfilters import filesizeformat

from transcripts.scanning import scanner, statistics, terminal


class Command(BaseCommand):
    help = "Bring usage, search and the archive up to date, then exit."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with terminal.progress_bar(sys.stderr) as watcher:
                scanner.scan(may_fork=True, watcher=watcher)
        except (OperationalError, ChildProcessError) as error:
            raise CommandError(f"The scan stopped, and loses nothing by it: {error}") from error
        found = statistics.gather()
        self.stdout.write(
            f"{found.total:,} transcripts ({filesizeformat(found.bytes)}) are up to date: "
            f"{found.primary:,} primary, {found.subagent:,} of sub-agents, {found.unknown:,} unknown."
        )
        for line in terminal.problem_lines():
            self.stderr.write(line)
        if found.alert:
            self.stderr.write(statistics.alert_message(found))
