"""The command lines of `run`, `sessions` and `attach`."""

import argparse
import math

EXIT_CODES = (
    "Exit codes: 0 done, 1 failed, 2 bad input, 3 timed out, 4 over budget, "
    "5 waiting on a person, 6 no server."
)


def _amount(text: str) -> float:
    try:
        if math.isfinite(amount := float(text)) and amount >= 0:
            return amount
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"give a number that is not negative, such as 2.5, and not {text!r}")


def _key(text: str) -> str:
    if not (text and text.isascii() and text.isprintable() and text == text.strip()):
        raise argparse.ArgumentTypeError("give printable ASCII, with no space at either end")
    return text


def _control_letter(text: str) -> str:
    letter = text.lower().removeprefix("ctrl-").removeprefix("ctrl+")
    if len(letter) != 1 or letter not in "abcdefgklnopqrstuvwxyz]\\^_":
        raise argparse.ArgumentTypeError("write it as ctrl-] or ctrl-q")
    return letter


def _command(name: str, purpose: str, epilog: str | None = None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        f"commander {name}", description=purpose, epilog=epilog, allow_abbrev=False
    )


def run(arguments: list[str]) -> argparse.Namespace:
    parser = _command(
        "run", "Launch a persona on a task, in a session that an operator can open.", EXIT_CODES
    )
    parser.add_argument("persona", help="its id, such as developer")
    parser.add_argument("task", nargs="?", help="read from standard input if left out")
    parser.add_argument("--project", metavar="PATH", default=".", help="the folder to work in (this one)")
    parser.add_argument("--wait", action="store_true", help="wait, and print the final answer")
    parser.add_argument(
        "--json", action="store_true", help="print the session, cost, files and artifacts too"
    )
    parser.add_argument("--worktree", action="store_true", help="work in a git worktree of its own")
    parser.add_argument("--account", metavar="A", help="the name or id of the account that pays")
    parser.add_argument("--budget", metavar="USD", type=_amount, help="pause once it has spent this")
    parser.add_argument("--timeout", metavar="S", type=_amount, help="wait, for at most this long")
    parser.add_argument(
        "--unattended", action="store_true", help="wait, deny what needs a person, and stop at the end"
    )
    parser.add_argument(
        "--idempotency-key", metavar="KEY", type=_key, help="a repeat with this key joins the first run"
    )
    # Before Python 3.12, argparse cannot place an optional argument that comes after the options.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_intermixed_args(arguments[:end])
    if rest := arguments[end + 1 :]:
        if options.task is not None or len(rest) > 1:
            parser.error("put the task in quotes, as one argument")
        options.task = rest[0]
    return options


def sessions(arguments: list[str]) -> argparse.Namespace:
    parser = _command("sessions", "List sessions, send one a prompt, or stop some.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    lister = verbs.add_parser("list", help="list the running sessions")
    lister.add_argument("--all", action="store_true", help="the stopped and archived ones too")
    lister.add_argument("--json", action="store_true")
    sender = verbs.add_parser("send", help="queue a prompt", usage="%(prog)s (SESSION | --all) [TEXT]")
    sender.add_argument("words", nargs="*", metavar="SESSION TEXT", help="standard input stands in for TEXT")
    sender.add_argument("--all", action="store_true", help="to every running agent")
    stopper = verbs.add_parser("stop", help="stop sessions", usage="%(prog)s (SESSION ... | --all)")
    stopper.add_argument("names", nargs="*", metavar="SESSION", help="an id or a title")
    stopper.add_argument("--all", action="store_true", help="every running session")
    options = parser.parse_args(arguments)
    if options.verb == "stop" and bool(options.names) == options.all:
        stopper.error("name the sessions, or give --all")
    if options.verb == "send":
        named = 0 if options.all else 1
        if not named <= len(options.words) <= named + 1:
            sender.error("name one session or give --all, and put the text in quotes")
        options.names, options.text = options.words[:named], next(iter(options.words[named:]), None)
    return options


def attach(arguments: list[str]) -> argparse.Namespace:
    parser = _command("attach", "Open a session in this terminal. It goes on when you detach.")
    parser.add_argument("session", help="an id or a title")
    parser.add_argument("--detach-key", metavar="KEY", type=_control_letter, default="]", help="(ctrl-])")
    return parser.parse_args(arguments)
