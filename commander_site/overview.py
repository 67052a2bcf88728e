"""What `commander` prints with no command. Django's own list buries ours among fifty others."""

import textwrap

from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand

from commander_site import APPS_ROOT

INTERNAL = {"indexer"}


def own_commands() -> dict[str, BaseCommand]:
    def is_ours(app: str) -> bool:
        return app == "commander_site" or (APPS_ROOT / app.partition(".")[0]).is_dir()

    found = sorted(get_commands().items())
    return {
        name: load_command_class(app, name) for name, app in found if is_ours(app) and name not in INTERNAL
    }


def text() -> str:
    rows = [
        textwrap.fill(command.help, 100, initial_indent=f"  {name:10}", subsequent_indent=" " * 12)
        for name, command in own_commands().items()
    ]
    return "\n".join(
        [
            "usage: commander COMMAND [--instance dev] ...\n",
            *rows,
            "\n`commander COMMAND --help` says more. `commander help --commands` lists Django's too.",
        ]
    )
