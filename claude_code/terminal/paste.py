"""Turns text into keystrokes that the CLI takes as one message, and as nothing else."""

import re
import unicodedata
from pathlib import Path

PASTE_START = b"\x1b[200~"
PASTE_END = b"\x1b[201~"
ENTER = b"\r"
ESCAPE = b"\x1b"
CLEAR_DRAFT = b"\x03"  # Ctrl-C, which cannot be rebound. Only a second one would end the CLI.

EXIT_WORDS = {"exit", "quit", ":q", ":q!", ":wq", ":wq!"}
JOINERS = "\u200c\u200d"  # part of the spelling of Persian, Hindi and emoji
BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
# The CLI never reads a paste of more than three lines as a command.
LONG_PASTE_PADDING = "\n" * 4
MATCHED_LENGTH = 2000
MAX_ATTACHED_BYTES = 256 << 10  # the CLI passes over a larger file without a word
MAX_ATTACHED_SIDE = 2000  # it scales a larger image down to this


def clean(text: str) -> str:
    """Without control characters, so that nothing in it can end a paste or act as a key."""
    text = re.sub(r"\r\n?", "\n", text)
    return "".join(
        character
        for character in text
        if character in "\n\t" + JOINERS or unicodedata.category(character) not in ("Cc", "Cf", "Cs")
    )


def skeleton(text: str) -> str:
    """The characters that survive whatever the CLI does to a paste."""
    return "".join(
        character
        for character in unicodedata.normalize("NFD", text)
        if unicodedata.category(character)[0] not in "CZM" and character not in BLANK_LETTERS
    )


def is_command(text: str) -> bool:
    bare = skeleton(text)
    return bare.startswith(("!", "/")) or bare in EXIT_WORDS


def attachment(path: Path) -> str:
    """The mention that makes the CLI attach a file."""
    return f'@"{path}"'


def inert(text: str) -> str:
    """Somebody else's text, for a prompt. The CLI would attach what a mention names, wherever that is."""
    return re.sub(r"(?<![A-Za-z0-9\\])@", r"\\@", clean(text))


def quoted(text: str) -> str:
    """The text made inert, with `> ` before each line."""
    return "\n".join(f"> {line}".rstrip() for line in inert(text).splitlines())


def bracketed(text: str) -> bytes:
    return PASTE_START + clean(text).encode() + PASTE_END


def message_keystrokes(text: str, submit: bytes = ENTER) -> bytes:
    text = clean(text)
    if skeleton(text).startswith("!"):
        text = " " + text  # or it would run in a shell, unapproved
    elif is_command(text):
        text += LONG_PASTE_PADDING
    # The last space closes a completion menu, and keeps a final backslash from escaping Enter.
    return bracketed(text + " ") + submit


def command_keystrokes(line: str, submit: bytes = ENTER) -> bytes:
    """For a line that is meant as a slash command. The space closes the completion menu."""
    return bracketed(line + " ") + submit


def arrived_as(sent: str, received: str) -> bool:
    """Whether a message that the CLI reports is the one that was typed."""
    wanted, found = skeleton(sent), skeleton(received)
    return wanted[:MATCHED_LENGTH] in found and wanted[-MATCHED_LENGTH:] in found
