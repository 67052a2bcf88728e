"""Hides well-known shapes of secret in text that came from a transcript."""

import re

MASK = "[masked]"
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
_PATTERNS = [(literal, re.compile(shape, re.ASCII)) for literal, shape in _SHAPES]


def mask(text: str) -> str:
    for literal, pattern in _PATTERNS:
        if literal in text:
            text = pattern.sub(rf"\g<keep>{MASK}", text)
    return text
