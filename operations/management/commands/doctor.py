import dataclasses
import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from core import startup
from core.commands import ServiceCommand
from core.findings import CheckResult, show
from operations.doctor import checks, versions


class Command(ServiceCommand):
    help = "Check this installation, and say how to fix what is wrong. Exits 1 if a check fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--cli",
            action="store_true",
            help="instead, try the installed Claude Code against a scripted model, at no cost",
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="print a list of findings")

    def handle(self, *args: Any, cli: bool, as_json: bool, **options: Any) -> None:
        findings = []
        for finding in self.try_cli() if cli else checks.run():
            findings.append(finding)
            if not as_json:
                show(self, finding)
        if as_json:
            self.stdout.write(json.dumps(list(map(dataclasses.asdict, findings)), indent=2))
        if any(finding.state == "failed" for finding in findings):
            sys.exit(1)

    def try_cli(self) -> Iterator[CheckResult]:
        startup.prepare()
        return versions.try_installed()
