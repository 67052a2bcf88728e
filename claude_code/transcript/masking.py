"""Hides secrets in text that came from a transcript.

`mask` hides well-known shapes alone, so it also tells whether a value is a secret. `mask_all` is for text
that is shown or indexed: it also hides what is assigned to a secret's name, and the secrets that are stored.
"""

import json
import re
import string
from collections.abc import Iterable
from urllib.parse import quote

MASK = "[masked]"
VERSION = 2  # raise it when more is masked, so that text which is already indexed is masked again
# Not inside a word, as in "task-". In quoted JSON, an escaped line break may come first.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"

# (a literal that every match contains, the shape). The literal makes the usual miss cheap.
# A shape's `keep` group stays, so that a reader can tell what kind of secret it was.
_SHAPES = [
    (
        "PRIVATE KEY",
        r"(?s)(?P<keep>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)"
        r"(?=.{0,200}?[A-Za-z0-9+/]{40}).*?(?=-----END |\Z)",
    ),
    ("sk-", _START + r"(?P<keep>sk-(?:ant|proj|svcacct|admin|or)-)[\w-]{16,}"),
    ("sk-", _START + r"(?P<keep>sk-)[A-Za-z0-9]{32,}"),
    ("k_live_", r"(?P<keep>[sr]k_live_)[A-Za-z0-9]{16,}"),
    ("k_test_", r"(?P<keep>[sr]k_test_)[A-Za-z0-9]{16,}"),
    ("gh", r"(?P<keep>gh[pousr]_)[A-Za-z0-9]{30,}"),
    ("github_pat_", r"(?P<keep>github_pat_)\w{22,}"),
    ("glpat-", r"(?P<keep>glpat-)[\w-]{20,}"),
    ("xox", r"(?P<keep>xox[a-z]-)[A-Za-z0-9-]{10,}"),
    ("hooks.slack.com", r"(?P<keep>hooks\.slack\.com/services/)[\w/]{20,}"),
    ("AKIA", r"(?P<keep>AKIA)[A-Z0-9]{16}\b"),
    ("ASIA", r"(?P<keep>ASIA)[A-Z0-9]{16}\b"),
    ("ACCESS_KEY", r"(?P<keep>SECRET_ACCESS_KEY[\"']?\s{0,8}[=:]\s{0,8}[\"']?)[A-Za-z0-9/+]{40}"),
    ("access_key", r"(?P<keep>secret_access_key[\"']?\s{0,8}[=:]\s{0,8}[\"']?)[A-Za-z0-9/+]{40}"),
    ("AIza", r"(?P<keep>AIza)[\w-]{35}"),
    ("ya29.", r"(?P<keep>ya29\.)[\w.-]{20,}"),
    ("npm_", r"(?P<keep>npm_)[A-Za-z0-9]{36}"),
    ("pypi-", r"(?P<keep>pypi-)AgE[\w-]{40,}"),
    ("hf_", r"(?P<keep>hf_)[A-Za-z0-9]{34,}"),
    ("cmdr_", r"(?P<keep>cmdr_)[A-Za-z0-9]{32,}"),
    ("eyJ", r"(?:(?<![\w-])|(?<=\\[nrt]))(?P<keep>eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    ("earer ", r"(?P<keep>[Bb]earer )(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{20,}=*"),
    ("ization: Basic ", r"(?P<keep>ization: Basic )[A-Za-z0-9+/]{8,}=*"),
    ("://", r"(?P<keep>://[^\s/:@\"'<>]{0,100}:)[^\s/@\"'<>]{1,200}(?=@)"),
]


def _rare_character(literal: str) -> str:
    """A text is searched for one character many times more quickly than for a word."""
    return min(literal, key=lambda character: (character.islower(), not character.isupper()))


_PATTERNS = [(_rare_character(literal), literal, re.compile(shape, re.ASCII)) for literal, shape in _SHAPES]


def mask(text: str) -> str:
    for character, literal, pattern in _PATTERNS:
        if character in text and literal in text:
            text = pattern.sub(rf"\g<keep>{MASK}", text)
    return text


_NAME_ENDINGS = (
    r"pass(?:word|wd|phrase)|_(?:pass|pwd)|secret|token"
    r"|(?:api|access|secret|private|encryption|signing|master)[_-]?key(?:_base)?"
)
# What tells one of several secrets from the others, as in DB_PASSWORD_PROD.
_WHICH_ONE = r"(?:_(?:v?\d{1,3}|prod(?:uction)?|staging|dev|test|live|old|new))?"
_SECRET_NAME = re.compile(rf"(?:{_NAME_ENDINGS}){_WHICH_ONE}\Z", re.IGNORECASE)
# Looking for each of these is many times quicker than one search with the whole pattern.
_LAST_WORDS = [re.compile(word) for word in (b"pass", b"pwd", b"secret", b"token", b"key")]
_ASSIGNMENT = re.compile(
    rf"(?P<ending>[a-z]{{3,10}}(?:_base)?{_WHICH_ONE})"
    r"(?:\\?[\"'])?(?P<sign>[ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,8}| )"
    r"(?:(?P<quote>\\?[\"'])(?P<quoted>[^\n]{1,500}?)(?<!\\)(?P=quote)|(?P<bare>[^\s\"'`]{1,2000}))",
    re.ASCII | re.IGNORECASE,
)
_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_-"
_REFERENCE = re.compile(r"\$[({]|\$[A-Z_]+\Z|\$[a-z_]+\Z|[<{\[]|%[(s]|[*.\u2022\u2026]+\Z")
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+!?\Z|\(", re.ASCII)
_END_OF_VALUE = re.compile(r"\\[nrt]|[&;](?=[\w ]{1,30}=)|[,;)}]+:?\Z")
_NO_SECRETS = {"true", "false", "none", "null", "nil", "undefined", "str", "string", "bytes", "required"}
_SHORTEST_STORED = 4
_SHORTEST_INSIDE_A_WORD = 8
_SHORTEST_LINE = 20

_stored: list[tuple[str, re.Pattern[str]]] = []


def set_stored_secrets(secrets: Iterable[str]) -> None:
    """Replaces the values that `mask_all` hides wherever they occur, in this process."""
    global _stored
    forms = {form for secret in secrets for form in _forms(secret.strip())}
    _stored = [
        (form, re.compile(re.escape(form) if len(form) >= _SHORTEST_INSIDE_A_WORD else _alone(form)))
        for form in sorted(forms, key=len, reverse=True)
        if len(form) >= _SHORTEST_STORED and form not in MASK
    ]


def stored_secrets_mark() -> int:
    """A number that changes with the stored secrets, for whoever keeps masked text."""
    return hash(tuple(secret for secret, _ in _stored))


def mask_all(text: str) -> str:
    for secret, pattern in _stored:
        if secret in text:
            text = pattern.sub(MASK, text)
    return _mask_assignments(mask(text))


def _forms(secret: str) -> set[str]:
    """The ways a secret may be written: as it is, in JSON, in a URL, and line by line."""
    lines = [line.strip() for line in secret.splitlines()]
    long_lines = [line for line in lines if len(line) >= _SHORTEST_LINE and not line.startswith("-----")]
    return {secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace"), *long_lines}


def _alone(secret: str) -> str:
    return f"{_START}{re.escape(secret)}(?![A-Za-z0-9])"


def _mask_assignments(text: str) -> str:
    lowered = text.encode("ascii", "replace").lower()  # every character keeps its place
    pieces, copied_to = [], 0
    for start in sorted(found.start() for word in _LAST_WORDS for found in word.finditer(lowered)):
        found = _ASSIGNMENT.match(text, start) if start >= copied_to else None
        if found and (span := _secret_in(found)):
            pieces += [text[copied_to : span[0]], MASK]
            copied_to = span[1]
    return "".join([*pieces, text[copied_to:]])


def _secret_in(found: re.Match[str]) -> tuple[int, int] | None:
    """Where an assignment's value is, unless that is code, a placeholder or ordinary prose."""
    before = found.string[max(found.start() - 60, 0) : found.start()]
    name, sign = before[len(before.rstrip(_NAME_CHARACTERS)) :] + found["ending"], found["sign"]
    if (sign == " " and not name.startswith("--")) or not _SECRET_NAME.search(name):
        return None
    group = "quoted" if found["quote"] else "bare"
    value, start = found[group], found.start(group)
    if group == "bare" and (end := _END_OF_VALUE.search(value)):
        value = value[: end.start()]
    if not value or MASK in value or value.lower() in _NO_SECRETS or _REFERENCE.match(value):
        return None
    if group == "bare":
        ends_line = found.string[start + len(value) :][:1] in ("", "\n", "\r")
        if not _is_literal(name, sign, value, ends_line=ends_line):
            return None
    elif value != value.strip() or value[0] in "),":  # the quote closed a string, as in input("Password: ")
        return None
    return start, start + len(value)


def _is_literal(name: str, sign: str, value: str, *, ends_line: bool) -> bool:
    """Whether a value without quotes is the secret itself, and not a variable, a type or the next word."""
    if name.isupper() and sign == "=":
        return not value.startswith(("os.", "process.", "settings.", "self."))
    if _CODE.match(value) or value.startswith("-") or len(value) < _SHORTEST_STORED:
        return False
    if not value.replace("_", "").isalpha():
        return any(character.isdigit() for character in value) or ends_line
    # Letters alone: only where nothing follows, as in YAML or a command line.
    is_variable = "_" in value or not value.islower() or re.search(_NAME_ENDINGS, value)
    is_setting = name.isupper() or "pass" in name.lower()
    return is_setting and not is_variable and sign != " = " and (ends_line or sign == " ")
