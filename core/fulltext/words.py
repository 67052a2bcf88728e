"""What counts as a word. Neither database's own parser finds a part of a path, or CJK text."""

import re
import string
import unicodedata
from collections.abc import Iterator

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han and (for its particles) Hangul.
# Each character is a word, and a run of them is searched for as a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
MAX_WORD = 200  # PostgreSQL refuses a word of 2 KB

# Marks in indexed text, which `original` takes out again.
_GAP = "\x1f"
_END = "\x1e"

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_HUMPED_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{1,40}?[A-Z][a-z][A-Za-z0-9]{0,60}")
# A pattern that begins with one fixed character is found several times more quickly than one that begins
# with a class. So humps are looked for in a copy that has "A" for every capital.
_CAPITALS_AS_A = bytes.maketrans(string.ascii_uppercase.encode(), b"A" * 26)
_HAS_HUMP = re.compile(rb"A(?<=[Aa-z0-9]A)[a-z]")
_HAS_DOTTED_NUMBER = re.compile(r"\.(?<=[0-9]\.)[0-9]")
_LATIN_RUN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]+")
_LATIN = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
_PLAIN_LETTERS = {
    code: base for code in _LATIN if (base := unicodedata.normalize("NFD", chr(code))[0]).isascii()
}
# Latin letters that are not a plain letter with an accent, so that neither database folds them.
_RESPELLINGS = {
    "ł": "l",
    "ø": "o",
    "đ": "d",
    "ð": "d",
    "ħ": "h",
    "ŧ": "t",
    "ı": "i",
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
}
_RESPELLINGS |= {letter.upper(): plain for letter, plain in _RESPELLINGS.items() if letter not in "ıß"}
_RESPELLED_LETTER = re.compile(f"[{''.join(_RESPELLINGS)}]")
_DOTTED_NUMBER = re.compile(r"[0-9][0-9]{0,8}+(?:\.[0-9]{1,9})+")


def respelled(text: str) -> str:
    """The text with plain letters for those such as ł and ß."""
    return text if text.isascii() else _RESPELLED_LETTER.sub(lambda letter: _RESPELLINGS[letter[0]], text)


def place_before_respelling(text: str, place: int) -> int:
    """Where in `text` the character is that `respelled(text)` has at `place`."""
    for letter in _RESPELLED_LETTER.finditer(text):
        if letter.start() + 1 >= place:
            break
        place -= len(_RESPELLINGS[letter[0]]) - 1
    return place


def folded(text: str) -> str:
    """The text in lower case and without Latin accents. Every character keeps its place."""
    if not text.isascii():
        text = _LATIN_RUN.sub(lambda run: run[0].translate(_PLAIN_LETTERS), text)
    return text.lower()


def split_humps(text: str) -> str:
    return _HUMP.sub(" ", text)


def spaced(text: str) -> str:
    """The text with a gap around each character of an unspaced script."""
    for unstorable in ("\0", _GAP, _END):
        text = text.replace(unstorable, " ")
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", _SURROGATE.sub(" ", text))
    return _UNSPACED_RUN.sub(lambda run: _GAP.join(["", *run[0], ""]), text)


def indexed(text: str) -> str:
    """The text as it is stored: spaced, and followed by the other spellings that should find it."""
    text = spaced(text)
    spellings = []
    if _HAS_HUMP.search(text.encode().translate(_CAPITALS_AS_A)):
        spellings.append(split_humps(" ".join(dict.fromkeys(_HUMPED_WORD.findall(text)))))
    if _HAS_DOTTED_NUMBER.search(text):
        spellings += dict.fromkeys(_versions_inside_words(text))
    if not text.isascii() and _RESPELLED_LETTER.search(text):
        spellings += [respelled(line) for line in text.split("\n") if _RESPELLED_LETTER.search(line)]
    return f"{text}{_END}{' '.join(spellings)}" if spellings else text


def _versions_inside_words(text: str) -> Iterator[str]:
    """The numbers in v2.14.3, python3.11 or 1.2.0rc1."""
    for number in _DOTTED_NUMBER.finditer(text):
        start, end = number.span()
        if text[start - 1 : start].isalpha() or text[end : end + 1].isalpha():
            yield number[0]


def original(stored: str) -> str:
    return stored.partition(_END)[0].replace(_GAP, "")


def words(spaced_text: str) -> list[str]:
    return _WORD.findall(folded(spaced_text))
