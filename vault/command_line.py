"""`commander vault`: its arguments, streams and exit codes.

It uses the standard library only, because each launch gets a copy that calls the server over the
session's socket. Outside a session, `vault.local` answers the same requests from the database.
"""

import argparse
import json
import os
import secrets
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghjkmnpqrstuvwxyz23456789"
DEFAULT_LENGTH = 24
SHORTEST, LONGEST = 8, 1024
MAX_SECRET_BYTES = 64 * 1024
CATEGORIES = ("login", "api_key", "token", "database", "ssh", "other")
INSTANCES = ("dev", "prod")
SESSION_VARIABLE = "COMMANDER_SESSION"
FAILED, MISUSED = 1, 2

Request = dict[str, Any]
Backend = Callable[[Request], dict[str, Any]]


class VaultCommandFailed(Exception):
    def __init__(self, message: str, exit_code: int = FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def generate(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def _length(text: str) -> int:
    if not text.isdecimal() or not SHORTEST <= int(text) <= LONGEST:
        raise argparse.ArgumentTypeError(f"give a number from {SHORTEST} to {LONGEST}")
    return int(text)


def _assignment(text: str) -> tuple[str, str]:
    variable, _, entry = text.partition("=")
    if not variable.isidentifier() or not entry:
        raise argparse.ArgumentTypeError("write it as VARIABLE=entry")
    return variable, entry


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="commander vault", description="Store and use secrets.")
    verbs = top.add_subparsers(dest="verb", required=True)

    def verb(name: str, purpose: str, *, named: bool = False) -> argparse.ArgumentParser:
        # With abbreviations, `--secret hunter2` would be read as one of the two --secret-… flags.
        sub = verbs.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        sub.add_argument("--instance", required=name != "generate", choices=INSTANCES)
        sub.add_argument("--file", help="a .env file with the instance's database URL and key")
        if named:
            sub.add_argument("--name", required=True, help="the entry; case does not matter")
        return sub

    verb("list", "List the entries, without their secrets.")
    verb("get", "Show an entry.", named=True).add_argument(
        "--reveal", action="store_true", help="print the secret, and nothing else"
    )
    setter = verb("set", "Create an entry, or change the fields that you pass.", named=True)
    for name in ("username", "url", "notes"):
        setter.add_argument(f"--{name}")
    setter.add_argument("--category", choices=CATEGORIES)
    setter.add_argument("--tags", help="separated by commas")
    setter.add_argument("--length", type=_length, help="of a generated secret")
    setter.add_argument("--by", choices=("agent", "operator"), default="agent")
    setter.add_argument("--quiet", action="store_true", help="print nothing, not even a generated secret")
    source = setter.add_mutually_exclusive_group()
    source.add_argument("--generate", action="store_true")
    source.add_argument("--secret-stdin", action="store_true")
    source.add_argument("--secret-env", metavar="VAR")
    verb("restore", "Bring back the secret that was replaced last.", named=True)
    verb("delete", "Delete an entry.", named=True)
    verb("generate", "Print a password, and store nothing.").add_argument("--length", type=_length)
    runner = verb("exec", "Run a program with secrets in its environment, without printing them.")
    runner.add_argument("--env", type=_assignment, action="append", required=True, metavar="VAR=entry")
    runner.add_argument("command", nargs="+", help="put -- before it")
    verb("rotate-key", "Encrypt every stored secret with a new key.").add_argument(
        "--new-key-env", metavar="VAR", help="holds the new key, if the present one is not the home's file"
    )
    return top


def _given_secret(options: argparse.Namespace) -> str | None:
    if options.secret_env:
        if not os.environ.get(options.secret_env):
            raise VaultCommandFailed(f"the variable {options.secret_env} is empty or not set", MISUSED)
        data = os.environb[os.fsencode(options.secret_env)]
    elif options.secret_stdin:
        data = sys.stdin.buffer.read(MAX_SECRET_BYTES + 3)
        if data.count(b"\n") == 1:  # `echo` adds one, while a key file needs its last
            data = data.removesuffix(b"\n").removesuffix(b"\r")
    else:
        return None
    if len(data) > MAX_SECRET_BYTES:
        raise VaultCommandFailed(f"a secret may have {MAX_SECRET_BYTES} bytes", MISUSED)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise VaultCommandFailed(
            "the secret is not UTF-8 text. Encode it with base64 first", MISUSED
        ) from None


def _set(options: argparse.Namespace, ask: Backend) -> None:
    fields = {name: getattr(options, name) for name in ("username", "url", "category", "notes", "tags")}
    if options.tags is not None:
        fields["tags"] = options.tags.split(",")
    answer = ask(
        {
            "name": options.name,
            "fields": {name: value for name, value in fields.items() if value is not None},
            "secret": _given_secret(options),
            "generate": options.generate,
            "length": options.length,
            "by": options.by,
            "quiet": options.quiet,
        }
    )
    if not options.quiet:
        print(f"{'Created' if answer['created'] else 'Updated'} '{answer['name']}'.", file=sys.stderr)
        if answer["generated"]:
            print(answer["generated"])


def _exec(options: argparse.Namespace, ask: Backend) -> None:
    untouched = dict(os.environ)  # the local backend adds the key and the database to ours
    values = ask({"names": [entry for _, entry in options.env], "program": options.command[0]})["secrets"]
    handed = {variable: value for (variable, _), value in zip(options.env, values, strict=True)}
    untouched.pop("COMMANDER_ENCRYPTION_KEY", None)
    # Python ignores these two, and a program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvpe(options.command[0], options.command, untouched | handed)
    except OSError as error:
        raise VaultCommandFailed(f"{options.command[0]} could not be run: {error.strerror}") from None


def _perform(options: argparse.Namespace, ask: Backend) -> None:
    if options.verb == "generate":
        print(generate(options.length or DEFAULT_LENGTH))
    elif options.verb == "list":
        for entry in ask({})["entries"]:
            print("\t".join(entry[column] for column in ("name", "category", "username", "url")))
    elif options.verb == "get":
        answer = ask({"name": options.name, "reveal": options.reveal})
        print(answer["secret"] if options.reveal else json.dumps(answer, indent=2, ensure_ascii=False))
    elif options.verb == "set":
        _set(options, ask)
    elif options.verb == "exec":
        _exec(options, ask)
    elif options.verb == "restore":
        print(f"Restored the earlier secret of '{ask({'name': options.name})['name']}'.", file=sys.stderr)
    elif options.verb == "delete":
        print(f"Deleted '{ask({'name': options.name})['name']}'.", file=sys.stderr)
    else:
        print(ask({"new_key_env": options.new_key_env})["message"], file=sys.stderr)


def ask_session(request: Request) -> dict[str, Any]:
    try:
        with open(os.environ[SESSION_VARIABLE], "rb") as file:
            contact = json.load(file)
        call = {"protocol": 1, "launch": contact["launch"], "token": contact["token"], "event": "Vault"}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(60)
            connection.connect(contact["socket"])
            connection.sendall(json.dumps({**call, "payload": request}).encode() + b"\n")
            answer = json.loads(connection.makefile("rb").readline())
    except (OSError, ValueError) as error:
        cause = "Check that the server is running."
        if isinstance(error, PermissionError) or os.environ.get("SANDBOX_RUNTIME"):
            cause = "The sandbox keeps commands away from it. Ask the operator to store or use the secret."
        raise VaultCommandFailed(
            f"Commander cannot be reached from this session ({error}). {cause}"
        ) from None
    if "error" in answer:
        raise VaultCommandFailed(answer["error"])
    output: dict[str, Any] = answer["output"]
    return output


def main(arguments: list[str], outside_session: Backend) -> int:
    options = parser().parse_args(arguments)
    backend = ask_session if os.environ.get(SESSION_VARIABLE) and not options.file else outside_session

    def ask(request: Request) -> dict[str, Any]:
        answer = backend(
            {"verb": options.verb, "instance": options.instance, "file": options.file, **request}
        )
        if "refused" in answer:
            raise VaultCommandFailed(answer["refused"], answer["exit_code"])
        return answer

    try:
        _perform(options, ask)
    except VaultCommandFailed as failure:
        print(f"commander vault: {failure}", file=sys.stderr)
        return failure.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], ask_session))
