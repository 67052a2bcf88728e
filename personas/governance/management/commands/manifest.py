from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from core import audit
from core.commands import ServiceCommand
from personas.governance import publishing, subscriptions


class Command(ServiceCommand):
    help = "Publish personas to other Commanders, or sync the ones that this Commander follows."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("key", help="print the public key that subscribers pin")
        token = verbs.add_parser("token", help="print a new token that can only read the manifest")
        token.add_argument("subscriber", help="a name to know the token by")
        verbs.add_parser("sync", help="sync every source now; exits 1 if one is not in sync")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "key":
            self.stdout.write(publishing.publisher().public_key)
        elif verb == "token":
            token = publishing.issue_token(actor=audit.COMMAND_LINE, subscriber=options["subscriber"])
            self.stdout.write(token)
        else:
            self._sync()

    def _sync(self) -> None:
        outcome = subscriptions.sync_all(actor=audit.COMMAND_LINE)
        if not outcome.sources:
            raise CommandError("No integration names a manifest. Add one in admin, under Governance.")
        for source in outcome.sources:
            self.stdout.write(f"{source}: {source.get_state_display()}. {source.message}")
            for note in source.notes:
                self.stdout.write(f"    {note}")
        if outcome.stale:
            raise CommandError("Not every source is in sync.")
