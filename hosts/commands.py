"""A command that no shell runs, as a person or a script gives it."""

import shlex

from django.core.exceptions import ValidationError

MAX_WORDS, MAX_LENGTH = 200, 32_000


def words_of(given: object) -> list[str]:
    """A list of words as it is, or a string split as a shell would split it. Nothing is expanded."""
    if len(str(given)) > MAX_LENGTH:
        raise ValidationError(f"A command may have {MAX_LENGTH} characters.")
    try:
        words = shlex.split(given) if isinstance(given, str) else given
    except ValueError as error:
        raise ValidationError(f"{error}.") from None
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValidationError('Give a string or a list of strings, such as "ssh build commander node".')
    if len(words) > MAX_WORDS:
        raise ValidationError(f"A command may have {MAX_WORDS} words.")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in "".join(words)):
        raise ValidationError("The command holds a character that no program can be given.")
    return words
