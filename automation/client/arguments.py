"""The command lines of the clients."""

import argparse
import math

from claude_code.launching.launch import PERMISSION_MODES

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


def _card_id(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"give a card's number from `commander inbox`, and not {text!r}")
    return int(text)


def _words(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("give UTF-8 text") from None
    return text


def _tools(text: str) -> list[str]:
    """Splits at commas and spaces, but not at those inside a rule's brackets."""
    tools, depth = [""], 0
    for character in _words(text):
        depth += (character == "(") - (character == ")")
        if depth == 0 and character in ", ":
            tools.append("")
        else:
            tools[-1] += character
    return [tool for tool in tools if tool]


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
        "run",
        "Launch a persona on a task, in a session that an operator can open.",
        f"{EXIT_CODES.removesuffix('.')}, 7 denied.",
    )
    parser.add_argument("persona", help="its id, such as developer")
    parser.add_argument("task", nargs="?", help="read from standard input if left out")
    parser.add_argument("--project", metavar="PATH", default=".", help="the folder to work in (this one)")
    parser.add_argument("--wait", action="store_true", help="wait, and print the final answer")
    parser.add_argument(
        "--json", action="store_true", help="print the session, cost, files and artifacts too"
    )
    parser.add_argument("--worktree", action="store_true", help="work in a git worktree of its own")
    parser.add_argument("--base", metavar="REF", help="start a worktree from this branch, tag or commit")
    parser.add_argument("--branch", metavar="NAME", help="work in a worktree on this branch, new or existing")
    parser.add_argument("--pull-request", metavar="N", type=int, help="check this one out in a worktree")
    parser.add_argument("--confirm", metavar="COMMIT", help="the head of a fork's pull request, once read")
    parser.add_argument("--pool", metavar="P", help="work in a worktree in the pool with this name or id")
    parser.add_argument("--account", metavar="A", help="the name or id of the account that pays")
    parser.add_argument("--budget", metavar="USD", type=_amount, help="pause once it has spent this")
    parser.add_argument("--timeout", metavar="S", type=_amount, help="wait, for at most this long")
    parser.add_argument(
        "--unattended", action="store_true", help="wait, deny what needs a person, and stop at the end"
    )
    parser.add_argument(
        "--tolerate-denials", action="store_true", help="unattended: end as done even if something was denied"
    )
    parser.add_argument(
        "--wait-in-inbox", action="store_true", help="as --unattended, but requests wait for a person"
    )
    parser.add_argument("--permission-mode", choices=PERMISSION_MODES, help="what it may do unasked")
    parser.add_argument("--sandbox", action=argparse.BooleanOptionalAction, help="confine its commands")
    parser.add_argument(
        "--sandbox-auto-allow",
        action="store_const",
        const=True,
        help="the sandbox, where commands run unasked",
    )
    parser.add_argument(
        "--allowed-tools",
        metavar="RULES",
        type=_tools,
        action="extend",
        help="tools that run unasked, such as 'Edit,Bash(npm test:*)'",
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
    options.unattended |= options.wait_in_inbox
    if options.tolerate_denials and not options.unattended:
        parser.error("--tolerate-denials is for a run with --unattended")
    return options


def sessions(arguments: list[str]) -> argparse.Namespace:
    parser = _command("sessions", "List sessions, show one, send one a prompt, or stop some.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    lister = verbs.add_parser("list", help="list the running sessions")
    lister.add_argument("--all", action="store_true", help="the stopped and archived ones too")
    lister.add_argument("--json", action="store_true")
    shower = verbs.add_parser("show", help="print a session's state, its cards and its last answer")
    shower.add_argument("name", metavar="SESSION", help="an id or a title")
    shower.add_argument("--json", action="store_true")
    shower.add_argument("--keep-unread", action="store_true", help="do not mark its last turn as read")
    sender = verbs.add_parser("send", help="queue a prompt", usage="%(prog)s (SESSION | --all) [TEXT]")
    sender.add_argument("words", nargs="*", metavar="SESSION TEXT", help="standard input stands in for TEXT")
    sender.add_argument("--all", action="store_true", help="to every running agent")
    stopper = verbs.add_parser("stop", help="stop sessions", usage="%(prog)s (SESSION ... | --all)")
    stopper.add_argument("names", nargs="*", metavar="SESSION", help="an id or a title")
    stopper.add_argument("--all", action="store_true", help="every running session")
    stopper.add_argument("--children", action="store_true", help="and the sessions that they started")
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


def inbox(arguments: list[str]) -> argparse.Namespace:
    parser = _command("inbox", "List what waits for an answer, and the turns that you have not read.")
    parser.add_argument("--mine", action="store_true", help="leave out the sessions of other users")
    parser.add_argument("--mark-read", action="store_true", help="mark the listed turns as read")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)


def diff(arguments: list[str]) -> argparse.Namespace:
    parser = _command("diff", "Print a session's changes, or list its commits.")
    parser.add_argument("session", metavar="SESSION", help="an id or a title")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--since-last-look", action="store_true", help="only what is new to you")
    which.add_argument("--uncommitted", action="store_true", help="only what differs from the last commit")
    which.add_argument("--commit", metavar="ID", type=_words, help="only this commit")
    which.add_argument("--commits", action="store_true", help="list the commits")
    parser.add_argument("--stat", action="store_true", help="one line for each file")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)


def _file_and_line(text: str) -> tuple[str, int]:
    name, _, line = _words(text).rpartition(":")
    if not (name and line.isascii() and line.isdecimal() and len(line) < 10 and int(line)):
        raise argparse.ArgumentTypeError(f"write it as app.py:12, and not {text!r}")
    return name, int(line)


def blame(arguments: list[str]) -> argparse.Namespace:
    parser = _command("blame", "Name the conversation, persona version and person behind a line of code.")
    parser.add_argument("place", metavar="FILE:LINE", type=_file_and_line)
    parser.add_argument("--project", metavar="NAME", help="read the file in this project's own checkout")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)


def _answering(name: str, purpose: str, message_help: str) -> argparse.ArgumentParser:
    parser = _command(name, purpose)
    parser.add_argument("cards", nargs="+", metavar="CARD", type=_card_id, help="from `commander inbox`")
    parser.add_argument("-m", "--message", metavar="TEXT", type=_words, default="", help=message_help)
    parser.add_argument("--json", action="store_true")
    return parser


def approve(arguments: list[str]) -> argparse.Namespace:
    parser = _answering(
        "approve", "Allow what cards in the inbox ask for.", "what the decision asks for, such as a new cap"
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument(
        "--decision", type=_words, default="allow", help="another that the card offers, such as retry"
    )
    for scope, meaning in (("session", "for the rest of the session"), ("project", "always, in its project")):
        how.add_argument(
            f"--for-{scope}", dest="decision", action="store_const", const=f"allow_{scope}", help=meaning
        )
    parser.add_argument(
        "--answer", metavar="TEXT", type=_words, action="append", help="once for each question, in order"
    )
    options = parser.parse_args(arguments)
    if options.answer and len(options.cards) > 1:
        parser.error("--answer is for one card")
    return options


def deny(arguments: list[str]) -> argparse.Namespace:
    parser = _answering("deny", "Deny what cards in the inbox ask for.", "what the agent should do instead")
    return parser.parse_args(arguments)


def check(arguments: list[str]) -> argparse.Namespace:
    parser = _command("check", "Run the project's check in a worktree, and print its output.", EXIT_CODES)
    parser.add_argument("session", help="an id or a title, or . for the worktree that holds this folder")
    parser.add_argument("--send", action="store_true", help="send a failure to the agent")
    parser.add_argument("--json", action="store_true", help="print only the result, as JSON")
    return parser.parse_args(arguments)


def land(arguments: list[str]) -> argparse.Namespace:
    parser = _command("land", "Queue a session's commits for their base, and wait until they have landed.")
    parser.add_argument("session", help="an id or a title")
    parser.add_argument("-m", "--message", metavar="TEXT", type=_words, help="(made from its commits)")
    parser.add_argument("--method", choices=("squash", "merge", "rebase"), default="squash", help="(squash)")
    parser.add_argument("--commit", metavar="ID", type=_words, help="the one you saw; any other is refused")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--no-wait", action="store_true", help="end once it is queued")
    how.add_argument("--timeout", metavar="S", type=_amount, help="wait for at most this long")
    how.add_argument("--cancel", action="store_true", help="take it out of the queue instead")
    how.add_argument("--send-back", action="store_true", help="tell its agent why it is blocked instead")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)
