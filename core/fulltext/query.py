"""What a person typed into a search box. It has no operators, so nothing in it can be a syntax error."""

import re
from dataclasses import dataclass
from functools import cached_property, partial

from common.errors import Refusal
from core.fulltext import words

MAX_QUERY_CHARS = 500
MIN_PREFIX = 4  # a shorter beginning matches too many words to be quick, or useful
SNIPPET_BEFORE = 70
SNIPPET_CHARS = 240

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_VERSION_MARK = re.compile(r"^[vV](?=[0-9]+\.[0-9])")
_LETTER = f"[^\\W_{words.UNSPACED}]"


@dataclass(frozen=True)
class Phrase:
    """Words that must follow each other. With `is_prefix`, the last may go on."""

    words: tuple[str, ...]
    is_prefix: bool


@dataclass(frozen=True)
class Snippet:
    text: str
    marks: list[tuple[int, int]]  # where the matches start and end, in characters of `text`


@dataclass(frozen=True)
class Query:
    """A parsed search. Every term must match, in any one of its spellings."""

    terms: tuple[tuple[Phrase, ...], ...]

    @classmethod
    def parse(cls, typed: str) -> "Query":
        if len(typed) > MAX_QUERY_CHARS:
            raise Refusal(f"A search may have {MAX_QUERY_CHARS} characters. Search for a part of it.")
        terms = []
        for quoted, bare in _TERM.findall(typed):
            text = words.spaced(quoted or bare)
            forms = (text, words.split_humps(text), words.respelled(text), _VERSION_MARK.sub("", text))
            spellings = dict.fromkeys(tuple(words.words(form)) for form in forms)
            phrases = tuple(_phrase(found, is_quoted=bool(quoted)) for found in spellings if found)
            if phrases:
                terms.append(phrases)
        return cls(tuple(dict.fromkeys(terms)))

    def finds(self, text: str) -> bool:
        """Whether an index would find `text`. For a few texts that are in none."""
        held = f" {' '.join(words.words(words.indexed(text)))} "
        return bool(self.terms) and all(
            any(f" {' '.join(phrase.words)}{'' if phrase.is_prefix else ' '}" in held for phrase in term)
            for term in self.terms
        )

    def snippet(self, text: str) -> Snippet:
        """One line of `text` around its first match."""
        plain = words.folded(words.respelled(text))
        first = self._whole_words.search(plain) or self._anywhere.search(plain)
        start = max(0, words.place_before_respelling(text, first.start()) - SNIPPET_BEFORE) if first else 0
        end = start + SNIPPET_CHARS
        line = " ".join(text[start:end].split())
        line = ("…" if start else "") + line + ("…" if end < len(text) else "")
        plain = words.folded(words.respelled(line))
        matches = list(self._whole_words.finditer(plain)) or list(self._anywhere.finditer(plain))
        place = partial(words.place_before_respelling, line)
        return Snippet(line, [(place(match.start()), place(match.end())) for match in matches])

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile("|".join(r"[\W_]*".join(phrase.words) for term in self.terms for phrase in term))

    @cached_property
    def _whole_words(self) -> re.Pattern[str]:
        return re.compile("|".join(_bounded(phrase) for term in self.terms for phrase in term))


def _phrase(found: tuple[str, ...], *, is_quoted: bool) -> Phrase:
    return Phrase(found, is_prefix=not is_quoted and len(found[-1]) >= MIN_PREFIX)


def _bounded(phrase: Phrase) -> str:
    first, *rest = phrase.words
    # The word comes before the check of what precedes it, which lets the engine skip ahead to it.
    start = f"{first}(?<!{_LETTER}{first})" if re.match(_LETTER, first) else first
    is_open = phrase.is_prefix or not re.match(_LETTER, phrase.words[-1])
    return r"[\W_]*".join([start, *rest]) + ("" if is_open else f"(?!{_LETTER})")
