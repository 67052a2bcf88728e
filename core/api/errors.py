"""Every error is `{"error": message, "code": …}` plus details."""

import errno
import itertools
import logging
import re
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError as ModelValidationError
from django.db import DataError, IntegrityError, InterfaceError, OperationalError
from rest_framework import exceptions
from rest_framework.authentication import SessionAuthentication
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from common import files
from common.errors import Conflict, Refusal, Unavailable

logger = logging.getLogger(__name__)

CODES = {401: "UNAUTHENTICATED", 403: "FORBIDDEN", 404: "NOT_FOUND", 405: "METHOD_NOT_ALLOWED"}
WHOLE_BODY = ("non_field_errors", "__all__")
MAX_ERROR_CHARS = 4000
MAX_FIELDS = 40
MAX_MESSAGES = 10  # for each field
MAX_MESSAGE_CHARS = 1000

Invalid = ModelValidationError | exceptions.ValidationError


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Invalid):
        is_person = isinstance(context["request"].successful_authenticator, SessionAuthentication)
        error = in_words(error) if is_person else as_refusal(error)
    elif isinstance(error, IntegrityError):
        error = Conflict("Someone changed the same thing at the same moment. Reload and try again.")
    elif isinstance(error, DataError):  # PostgreSQL is stricter than SQLite
        error = Refusal("A value holds a NUL character, or is too large for the database.")
    elif isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed: %s", error)
        error = Unavailable("The database did not answer. Try again; the server's log has the cause.")
    elif isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG:
        error = Refusal("A file's or folder's name is longer than this system allows. Choose a shorter one.")
    elif isinstance(error, OSError) and error.errno in files.NO_ROOM:
        logger.error("The disk is full: %s", error)
        error = Unavailable(files.DISK_IS_FULL)
    if isinstance(error, Refusal):
        message = _shortened(str(error), MAX_ERROR_CHARS)
        return Response({"error": message, "code": error.code, **error.details}, status=error.status)
    response = exception_handler(error, context)
    if response is not None:
        response.data = {
            "error": _shortened(str(response.data["detail"]), MAX_ERROR_CHARS),
            "code": CODES.get(response.status_code, "INVALID"),
        }
    return response


def as_refusal(error: Invalid | Refusal) -> Refusal:
    """An error as a refusal that names fields as the API does, for whoever wrote a request or a file."""
    if isinstance(error, Refusal):
        return error
    faults = itertools.islice(as_serializer_error(error).items(), MAX_FIELDS)
    fields = {_shortened(name, MAX_MESSAGE_CHARS): _first_messages(detail) for name, detail in faults}
    sentences = [
        " ".join(messages) if name in WHOLE_BODY else f"{name}: {' '.join(messages)}"
        for name, messages in fields.items()
    ]
    return Refusal(" ".join(sentences), fields=fields)


def in_words(error: Invalid | Refusal) -> Refusal:
    """An error as a refusal without the API's field names, for a person at a form."""
    if isinstance(error, Refusal):
        return error
    fields = {}
    for name, messages in as_refusal(error).details["fields"].items():
        subject = re.sub(r"_(id|usd|override)$", "", name).replace("_", " ")
        fields[name] = [
            text.replace("This field", f"The {subject}").replace("this field", f"the {subject}")
            for text in messages
        ]
    return Refusal(" ".join(text for messages in fields.values() for text in messages), fields=fields)


def _shortened(text: str, limit: int) -> str:
    """Shortens a message, which may quote input of any length.

    Its end is kept, since that says what to do.
    """
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"


def _first_messages(detail: Any) -> list[str]:
    messages = _messages(detail)
    first = [_shortened(message, MAX_MESSAGE_CHARS) for message in itertools.islice(messages, MAX_MESSAGES)]
    rest = sum(1 for _ in messages)
    return [*first, f"There are {rest:,} more."] if rest else first


def _messages(detail: Any) -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from (f"{name}: {message}" for message in _messages(inner))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _messages(inner)
    else:
        # A message may quote input that is not valid Unicode.
        yield str(detail).encode(errors="replace").decode()
