"""Finds the names of documents and images, and web addresses, in free text."""

import itertools
import os
import re
from collections.abc import Iterator

from claude_code.transcript.artifact_kinds import HOSTED_URL, SUFFIXES, WEB_URL

MAX_MENTIONS = 100  # of one text
MAX_NAME = 1024
QUOTES = "\"'`"
OTHERS_FILES = re.compile(r"/(?:node_modules|site-packages|\.git)/")

# Looking for the end of a name first is many times quicker than trying each word.
_ENDING = re.compile(rf"\.(?i:{'|'.join(suffix[1:] for suffix in SUFFIXES)})(?![\w/-]|\.\w)")
_WORD = re.compile(r"[^\s\"'`<>|;=(),:*\[\]]*")
_CHANGE_FOLDER = re.compile(r"""\s*\(?cd +(?:"([^"]+)"|'([^']+)'|([^\s;&]+))\s*(?:&&|;|\n)""")


def resolved(name: str, folder: str) -> str:
    """Makes a path whole and free of `..`, or gives nothing."""
    path = os.path.join(folder, name)
    return os.path.normpath(path) if name and os.path.isabs(path) else ""


def paths(text: str, folder: str) -> list[str]:
    """Guesses the paths in a text. They may not exist."""
    if not _ENDING.search(text):
        return []
    found = dict.fromkeys(resolved(name, folder) for name in _names(text))
    return [path for path in found if path and not OTHERS_FILES.search(path)]


def _names(text: str) -> Iterator[str]:
    for ending in itertools.islice(_ENDING.finditer(text), MAX_MENTIONS):
        line = text[max(ending.end() - MAX_NAME, 0) : ending.end()].rpartition("\n")[2]
        if word := _WORD.match(line[::-1]):
            yield word[0][::-1]
        after = text[ending.end() : ending.end() + 1]
        if after and after in QUOTES:  # a name with spaces
            yield line.rpartition(after)[2]
        elif after in ("", "\n") and " " in line:
            yield line[line.find(" /") + 1 :]


def after_cd(command: str, folder: str) -> tuple[str, str]:
    """The rest of a command that starts with `cd`, and the folder in which that runs."""
    if change := _CHANGE_FOLDER.match(command):
        return command[change.end() :], resolved(next(filter(None, change.groups())), folder)
    return command, folder


def urls(text: str) -> list[str]:
    if "://" not in text:
        return []
    found = []
    for match in itertools.islice(WEB_URL.finditer(text), MAX_MENTIONS):
        url = match[0].partition("](")[0].rstrip(".,;:!?*_]")
        if url.count(")") > url.count("("):  # it is inside brackets
            url = url[: url.rfind(")")].rstrip(".,;:!?")
        hosted = HOSTED_URL.match(url)
        found.append(hosted[0] if hosted else url)
    return list(dict.fromkeys(found))
