"""Finds secrets that were typed into a server's definition, where only ${vault:NAME} belongs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from claude_code.launching.mcp import VARIABLE
from claude_code.transcript import masking

REFERENCE = re.compile(r"\$\{vault:([^}]+)\}")
# ${plain:TEXT} is an admin's word that TEXT is no secret. TEXT may hold the CLI's own ${VARIABLE}.
PLAIN = re.compile(r"\$\{plain:((?:\$\{\w+(?::-[^{}]*)?\}|[^{}])*)\}")
NO_SECRET_HINT = "If it is no secret, write it as ${plain:VALUE}."
SECRET_NAME = re.compile(
    r"(?:token|secret|password|passwd|passphrase|apikey|authorization|cookie|credentials?|bearer"
    r"|(?:^|[^a-z]|access|secret|private|license)(?:key|pat|pass|pwd|pw|auth|dsn|sig))$",
    re.IGNORECASE,
)
# Keys that identify something, and open nothing.
IDENTIFIER_NAME = re.compile(
    r"(?:project|space|issue|board|repo|repository|component|partition|sort|primary|foreign|cache|object|row"
    r"|group|routing|idempotency|public)[-_.]?key$",
    re.IGNORECASE,
)
# What follows --auth when it chooses a way to log in.
AUTH_METHOD = re.compile(
    r"adc|anonymous|api[-_]?key|auto|az(?:ure)?[-_]?cli|browser|cli|client[-_]credentials|cookie|default"
    r"|device(?:[-_](?:code|flow))?|digest|disabled|env(?:var)?|header|iam|interactive|jwt|kerberos|keychain"
    r"|keyring|managed[-_]identity|no|ntlm|oauth2|off|oidc|on|optional|pat|required|saml|sso|token|yes",
    re.IGNORECASE,
)
HARMLESS = re.compile(
    r"true|false|none|oauth|basic|bearer|\d{0,3}|(?:~|\.{0,2})/[\w.-]{0,24}(?:/.*)?"
    r"|[\w./-]{1,200}\.(?:json|pem|ya?ml)",
    re.IGNORECASE,
)
SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token) +)?", re.IGNORECASE)
RANDOM = re.compile(
    r"(?!(?:[a-z]*+\d*+[a-z]*+-){2,}[a-z]*+\d*+[a-z]*+$)"  # not a name, such as a package's or a model's
    r"(?=.*\d.*\d)(?=.*[A-Za-z])(?:\w{20,200}/\w{20,200}:)?[A-Za-z0-9_+=-]{20,200}"
)
# What reads as a setting: words, numbers and short codes, as in us-east-1, 2024-10-21 or Europe/Berlin.
SETTING = re.compile(r"(?>[\s,./:@_=*-]|(?:[A-Z]?[a-z]{1,20}|[A-Z]{1,20}|\d{1,8}|[^\W_]{1,4})(?![^\W_]))*+")
SWITCH = re.compile(r"-y|--yes|--no-.*")
HEADER_FLAGS = ("-H", "--header", "--headers")
# Inside one text: a script's flag, a member of JSON, or a setting of a script or a connection string.
INNER_PAIR = re.compile(
    r"""(?:\s--(?P<flag>[\w-]{1,80})[= ]|"(?P<member>[\w-]{1,80})\\?" ?: ?\\?(?=")"""
    r"""|(?:^|(?<=[\s;]))(?P<setting>\w{1,80})=(?!["']?\$))"""
    r"""["']?(?:(?i:Bearer|Basic|Token) )?(?P<value>(?!-)(?:\$\{[^}]{0,200}\}|[^\s"';\\])+)"""
)
URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)([^\s/]+)(?=@)")
QUERY_PAIR = re.compile(r"(?<=[?&])([\w.-]+)=([^&#\s]+)")
PATH_SEGMENT = re.compile(r"(?<=[^/:]/)[\w+=-]{32,}(?=[/?#]|$)")
NAMED_ARGUMENT = re.compile(r"([\w.-]+)(=|: *)(?!//)(.*)", re.DOTALL)


def reference(name: str) -> str:
    return f"${{vault:{name}}}"


def is_secret_name(name: str) -> bool:
    return bool(SECRET_NAME.search(name)) and not IDENTIFIER_NAME.search(name)


def may_be_secret(name: str, text: str) -> bool:
    """Whether a variable's or a header's value, in which no secret was recognised, could still be one."""
    if "${" in text or "://" in text or HARMLESS.fullmatch(text):
        return False
    is_named = any(is_secret_name(name[: gap.start()]) for gap in re.finditer(r"[-_.\d]", name))
    is_choice = text.isdecimal() or bool(AUTH_METHOD.fullmatch(text))
    return (is_named and not is_choice) or not SETTING.fullmatch(text)


def unmarked(text: str) -> str:
    """The text that the server is given, with each ${plain:TEXT} reduced to TEXT."""
    return PLAIN.sub(lambda mark: mark[1], text)


def unvouched(text: str) -> str:
    """The part of a text that is searched for secrets: all but what an admin has marked as plain."""
    return PLAIN.sub("", text)


def is_secret(text: str) -> bool:
    return masking.mask(text) != text


@dataclass(frozen=True)
class SecretFinder:
    """Finds the secrets in a server's definition.

    Each method returns its text with every secret replaced by `replace(label, secret)`.

    An `eager` one also takes whatever only looks random. That suits an import, which loses nothing by it.
    """

    replace: Callable[[str, str], str]
    eager: bool = False

    def value(self, name: str, text: str) -> str:
        if PLAIN.search(text):
            return text  # a check passes `unvouched(text)`
        if name.lower().endswith("dsn") and "://" in text and "@" not in text:
            name = "address"  # it names no user
        if "://" in text and not is_secret_name(name):
            return self.inner(self.address(name, text))
        scheme = SCHEME.match(text)
        assert scheme is not None
        return self.inner(scheme[0] + self._whole(name, text[scheme.end() :], is_named=bool(scheme[0])))

    def inner(self, text: str) -> str:
        def replaced(pair: re.Match[str]) -> str:
            name = pair["flag"] or pair["member"] or pair["setting"]
            return pair[0].removesuffix(pair["value"]) + SecretFinder(self.replace)._whole(
                name, pair["value"]
            )

        return INNER_PAIR.sub(replaced, text)

    def address(self, name: str, text: str) -> str:
        if PLAIN.search(text):
            return text
        text = URL_PASSWORD.sub(lambda found: found[1] + self._whole(name, found[2], is_named=True), text)
        text = QUERY_PAIR.sub(lambda found: f"{found[1]}={self._whole(found[1], found[2])}", text)
        text = PATH_SEGMENT.sub(lambda found: self._whole("path", found[0]), text)
        return self._whole(name, text)

    def arguments(self, words: Sequence[str]) -> list[str]:
        replaced = [self.inner(word) for word in words[:1]]
        for earlier, before, word in zip(["", *words], words, words[1:], strict=False):
            is_flag = before.startswith("-") and "=" not in before and not SWITCH.fullmatch(before)
            is_header = earlier in HEADER_FLAGS and re.fullmatch(
                r"[\w-]+", before
            )  # its name, then its value
            flag = before.lstrip("-") if (is_flag or is_header) and not word.startswith("-") else "argument"
            # A secret may have = or : in it, as base64 does.
            if (named := NAMED_ARGUMENT.fullmatch(word)) and not is_secret_name(flag):
                replaced.append(named[1] + named[2] + self.value(named[1].lstrip("-"), named[3]))
            else:
                replaced.append(self.value(flag, word))
        return replaced

    def _whole(self, name: str, text: str, *, is_named: bool = False) -> str:
        if use := VARIABLE.fullmatch(text):
            default = use[2] or ""  # a secret there stands for the whole value
            return text if (found := self._whole(name, default, is_named=is_named)) == default else found
        if REFERENCE.search(text) or VARIABLE.search(text):
            rest = VARIABLE.sub("", REFERENCE.sub("", text))
            return self.replace(name, text) if is_secret(rest) else text
        is_method = name.lower().endswith("auth") and AUTH_METHOD.fullmatch(text)
        is_named = is_named or (is_secret_name(name) and not is_method)
        is_found = (is_named and not HARMLESS.fullmatch(text)) or is_secret(text)
        return self.replace(name, text) if is_found or (self.eager and RANDOM.fullmatch(text)) else text
