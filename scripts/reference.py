"""Writes the reference of commands from the code: `python -m scripts.reference`. --check only compares."""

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

Parse = Callable[[list[str]], object]

CHECKOUT = Path(__file__).resolve().parents[1]
PAGE = CHECKOUT / "docs/reference/commands.md"
HEADING = """# Reference

`python -m scripts.reference` writes this page from the code. [Configuration](configuration.md) has the
variables, and a running server describes its routes at `/api/docs`.

## Commands

Each also takes `--instance dev`. Django's commands work too, such as `changepassword` and `check --deploy`.
"""


def _cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|")


def _parsers() -> dict[str, Parse]:
    from automation import client
    from automation.client import arguments
    from commander_site import overview
    from vault import command_line

    parsers: dict[str, Parse] = {}
    for name, command in overview.own_commands().items():
        parser = CommandParser(prog=f"commander {name}", description=command.help)
        command.add_arguments(parser)
        parsers[name] = parser.parse_args
    parsers |= {name: getattr(arguments, name) for name in client.COMMANDS}
    return parsers | {"vault": command_line.parser().parse_args}


def _help(parse: Parse, *verb: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        parse([*verb, "--help"])
    text = re.sub(r"^  -h, --help .*\n| \[-h\]", "", printed.getvalue(), flags=re.MULTILINE)
    return re.sub(r"\noptions:\n(?!  )", "", text).strip()


def _command(name: str, parse: Parse) -> Iterator[str]:
    whole = _help(parse)
    verbs = re.search(r"\{([\w,-]+)\}\s+\.\.\.", whole)
    texts = [whole, *(_help(parse, verb) for verb in (verbs[1].split(",") if verbs else []))]
    yield from (f"### commander {name}", "", "```text", "\n\n".join(texts), "```", "")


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
        commands = [line for name, parse in sorted(_parsers().items()) for line in _command(name, parse)]
        page = "\n".join([HEADING, *commands, *_settings(), ""])
    if "--check" not in sys.argv:
        PAGE.write_text(page)
    elif PAGE.read_text().split() != page.split():  # Python's releases wrap lines differently
        sys.exit("docs/reference/commands.md is out of date. Run `.venv/bin/python -m scripts.reference`.")


if __name__ == "__main__":
    main()
