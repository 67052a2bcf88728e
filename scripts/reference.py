"""Writes the reference pages from the code: `python -m scripts.reference`. --check only compares."""

import contextlib
import io
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import django
from django.core.management.base import CommandParser

from commander_site.examples import commands as examples
from scripts import route_reference

Parse = Callable[[list[str]], object]

CHECKOUT = Path(__file__).resolve().parents[1]
HEADING = """# Commands and settings

This page is made from the code. `commander COMMAND --help` prints the same text.
In a clone, the program is `.venv/bin/commander`. [Configuration](configuration.md) has the variables.

## Commands

Each also takes `--instance dev`. Django's commands work too, such as `changepassword` and `check --deploy`.
"""


def _cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|")


def parsers() -> dict[str, Parse]:
    from automation import client
    from automation.client import arguments
    from commander_site import overview
    from vault import command_line

    found: dict[str, Parse] = {}
    for name, command in overview.own_commands().items():
        parser = CommandParser(prog=f"commander {name}", description=command.help)
        command.add_arguments(parser)
        found[name] = parser.parse_args
    found |= {name: getattr(arguments, name) for name in client.COMMANDS}
    return found | {"vault": command_line.parser().parse_args}


def _help(parse: Parse, *verb: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        parse([*verb, "--help"])
    text = re.sub(r"^  -h, --help .*\n| \[-h\]", "", printed.getvalue(), flags=re.MULTILINE)
    return re.sub(r"\noptions:\n(?!  )", "", text).strip()


def _command(name: str, parse: Parse) -> Iterator[str]:
    whole = _help(parse)
    verbs = re.search(r"\{([\w,-]+)\}\s+\.\.\.", whole)
    texts = [whole, *(_help(parse, verb) for verb in (verbs[1].split(",") if verbs else []))]
    texts.insert(1, examples.text(name))
    yield from (f"### commander {name}", "", "```text", "\n\n".join(filter(None, texts)), "```", "")


def _settings() -> Iterator[str]:
    from core import options

    yield from (
        "## Settings",
        "",
        "Admins edit these under **Settings** in admin, or at `/api/settings`.",
        "",
    )
    yield from ("| Setting | Default | Meaning |", "|---|---|---|")
    for key, option in sorted(options.declared.items()):
        choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
        yield f"| `{key}` | `{_cell(json.dumps(option.default))}` | {_cell(option.help + choices)} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"COMMANDER_HOME": scratch, "DJANGO_SETTINGS_MODULE": "commander_site.settings"}
        os.environ |= {"COLUMNS": "110", "NO_COLOR": "1"}
        django.setup()
        commands = [line for name, parse in sorted(parsers().items()) for line in _command(name, parse)]
        pages = {
            "docs/reference/commands.md": "\n".join([HEADING, *commands, *_settings(), ""]),
            "docs/reference/routes.md": route_reference.page(),
        }
    for name, text in pages.items():
        if "--check" not in sys.argv:
            (CHECKOUT / name).write_text(text)
        elif (CHECKOUT / name).read_text().split() != text.split():  # Python's releases wrap differently
            sys.exit(f"{name} is out of date. Run `.venv/bin/python -m scripts.reference`.")


if __name__ == "__main__":
    main()
