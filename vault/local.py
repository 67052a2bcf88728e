"""Answers `commander vault` outside a session, from the instance's own database."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream

from core import instances
from vault.command_line import MISUSED, Request, VaultCommandFailed

FILE_VARIABLES = ("COMMANDER_HOME", "COMMANDER_ENCRYPTION_KEY", "DATABASE_URL")
MAX_FILE_BYTES = 1 << 20
MAX_VALUE = 8192
VARIABLE = re.compile(r"\$(?:\{(?P<braced>\w+)(?::-(?P<default>[^}]*))?\}|(?P<bare>[A-Za-z_]\w*))")
SINGLE_QUOTED = re.compile(r"[^=]*=\s*'")


def read_env_file(path: Path) -> dict[str, str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise VaultCommandFailed(f"{path} cannot be read: {error.strerror}", MISUSED) from None
    except UnicodeDecodeError:
        raise VaultCommandFailed(f"{path} is not UTF-8 text. Save it as UTF-8", MISUSED) from None
    if len(data) > MAX_FILE_BYTES or "\0" in text:
        raise VaultCommandFailed(
            f"{path} is not a UTF-8 .env file of at most {MAX_FILE_BYTES >> 20} MB", MISUSED
        )
    known = [*FILE_VARIABLES, *instances.OWN_VARIABLES.values()]
    values: dict[str, str] = {}
    for line in parse_stream(io.StringIO(text, newline=None)):
        # A line that is skipped might be the database's, and the secret would go to another one.
        if line.error or (line.key and line.value is None):
            raise VaultCommandFailed(f"line {line.original.line} of {path} is not NAME=value", MISUSED)
        if not (line.key and line.value):
            continue
        if SINGLE_QUOTED.match(line.original.string):
            values[line.key] = line.value
            continue
        values[line.key] = _expanded(line.value, {**os.environ, **values})[:MAX_VALUE]
        for left in VARIABLE.finditer(values[line.key]) if line.key in known else ():
            if left["braced"] or line.key == "COMMANDER_HOME":  # a bare $ may be part of a password
                raise VaultCommandFailed(f"{line.key} in {path} uses {left[0]}, which is not set", MISUSED)
    if not (wanted := {name: values[name] for name in known if name in values}):
        raise VaultCommandFailed(f"{path} sets none of {', '.join(FILE_VARIABLES)}", MISUSED)
    return wanted


def _expanded(value: str, variables: Mapping[str, str]) -> str:
    """Fills in $NAME, ${NAME} and ${NAME:-default}. A variable that is not set stays as it is written."""

    def filled(use: re.Match[str]) -> str:
        name = use["braced"] or use["bare"]
        if use["default"] is not None:
            return variables.get(name) or use["default"]
        return variables.get(name, use[0])

    return VARIABLE.sub(filled, value)


def answer(request: Request) -> dict[str, Any]:
    from_file = read_env_file(Path(request["file"])) if request["file"] else {}
    os.environ.update(from_file)
    os.environ["DJANGO_SETTINGS_MODULE"] = "commander_site.settings"

    from django.core.exceptions import ImproperlyConfigured

    from core import loading

    try:
        instances.select(request["instance"])
        # The file was given for this instance, so its plain names count for `dev` too.
        for usual, own in instances.OWN_VARIABLES.items():
            if usual in from_file and own not in from_file:
                os.environ[usual] = from_file[usual]
        loading.set_up_django()
        from core import audit, startup
        from vault import verbs

        startup.prepare()
    except (ImproperlyConfigured, OSError) as error:
        raise VaultCommandFailed(str(error), MISUSED) from None
    return verbs.answer(request, actor=audit.COMMAND_LINE, may_rotate=True)
