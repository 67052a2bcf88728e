import argparse
import shlex
import sys
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from common import home
from common.errors import Refusal
from core import audit, findings, installing, nodes
from core.commands import ServiceCommand
from core.models import Host
from hosts import checks, losing, services
from vault import entries, grants

ACTOR = audit.COMMAND_LINE
ON_ONE_HOST = {
    "check": "check it as `doctor` does; exits 1 if a check fails",
    "install": "copy this server's code there again, and check it",
    "lose": "declare that it will not return, which ends its sessions",
    "retry": "have the server connect to a lost host again",
    "remove": "forget it; nothing on that machine is removed",
}
DONE = {
    "lose": "Declared {host} lost, which ended its sessions. If it comes back, run `commander hosts retry`.",
    "retry": "The server will connect to {host}. `commander hosts list` shows its state.",
    "remove": "Removed {host}. Its files are still on that machine.",
}


class Command(ServiceCommand):
    help = "Add, list, check or remove the other machines that run agents."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="install this server's code on a machine, check it, and add it")
        add.add_argument("name")
        add.add_argument("command", nargs=argparse.REMAINDER, help="such as: ssh build commander node")
        verbs.add_parser("list", help="print each host's name, state and command")
        for verb, purpose in ON_ONE_HOST.items():
            verbs.add_parser(verb, help=purpose).add_argument("name")
        for verb, purpose in (("grant", "let it have vault entries"), ("revoke", "take such grants back")):
            granting = verbs.add_parser(verb, help=purpose)
            granting.add_argument("name")
            granting.add_argument("entries", nargs="+", metavar="entry")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        try:
            if verb == "add":
                self._add(options["name"], options["command"])
            elif verb == "list":
                self._list()
            elif verb in ON_ONE_HOST:
                self._act(verb, services.named(options["name"]))
            else:
                self._grant(services.named(options["name"]), options["entries"], is_granted=verb == "grant")
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        except Refusal as refusal:
            raise CommandError(entries.printable(str(refusal))) from None

    def _add(self, name: str, words: list[str]) -> None:
        words = words[1:] if words[:1] == ["--"] else words
        host = Host(name=name, command=words[0] if len(words) == 1 else words)
        services.validate(host)
        try:
            link = installing.Connector(host, self._announce_install).connect()
        except Refusal as refusal:
            raise Refusal(f"{name} was not added. {refusal}") from None
        services.save(actor=ACTOR, host=host)
        self.stdout.write(f"Added {host}.")
        with nodes.visiting(host.pk, link):
            self._report(checks.of_host(host))

    def _list(self) -> None:
        is_served = home.is_locked(settings.HOME / "server.lock")
        for host in Host.objects.exclude(phase=Host.Phase.GONE):
            is_known = is_served or host.state == Host.State.LOST
            state, problem = (
                (host.state, host.problem) if is_known else ("offline", "The server is not running.")
            )
            columns = [host.name, state, shlex.join(host.command), problem]
            self.stdout.write("\t".join(map(entries.printable, columns)).rstrip())

    def _act(self, verb: str, host: Host) -> None:
        if verb == "install":
            self._announce_install()
            installing.install(host, ACTOR)
        if verb in ("install", "check"):
            self._report(checks.on_own_link(host))
        else:
            act = {"lose": losing.declare_lost, "retry": services.retry, "remove": services.delete}[verb]
            act(actor=ACTOR, host=host)
            self.stdout.write(DONE[verb].format(host=host))

    def _grant(self, host: Host, names: list[str], *, is_granted: bool) -> None:
        services.require_unpooled(host)
        named, held = set(map(entries.named, names)), set(host.vault_entries.all())
        grants.replace(actor=ACTOR, grantee=host, vault_entries=held | named if is_granted else held - named)

    def _announce_install(self) -> None:
        self.stdout.write("Installing Commander's code there. The first time, this may take a minute.")
        self.stdout.flush()

    def _report(self, results: Iterable[findings.CheckResult]) -> None:
        has_failed = False
        for result in results:
            findings.show(self, result)
            has_failed |= result.state == "failed"
        if has_failed:
            sys.exit(1)
