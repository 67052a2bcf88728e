import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from core import audit
from core.commands import ServiceCommand
from mcp import exporting, importing, listing, servers


class Command(ServiceCommand):
    help = "Import MCP servers from a .mcp.json, export them, or test one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        take = verbs.add_parser("import", help="register its servers, and move their secrets to the vault")
        take.add_argument("file", type=Path, nargs="?", default=Path(".mcp.json"))
        verbs.add_parser("export", help="print the local servers as a .mcp.json, without secrets")
        test = verbs.add_parser("test", help="connect from this folder, and list the server's tools")
        test.add_argument("slug")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        try:
            if verb == "import":
                self._import(options["file"])
            elif verb == "export":
                self.stdout.write(json.dumps(exporting.document(), indent=2))
            else:
                self._test(options["slug"])
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}." if error.filename else error) from None

    def _import(self, path: Path) -> None:
        with path.open("rb") as file:
            document = importing.parse(file.read(importing.MAX_BYTES + 1))
        for outcome in importing.run(
            actor=audit.COMMAND_LINE, document=document, folder=path.resolve().parent
        ):
            self.stdout.write(str(outcome))

    def _test(self, slug: str) -> None:
        server = listing.check(actor=audit.COMMAND_LINE, server=servers.named(slug), cwd=str(Path.cwd()))
        if server.problem:
            raise CommandError(server.problem)
        for tool in server.tools:
            self.stdout.write(f"{tool.name}\t{tool.hint or 'no hint'}")
