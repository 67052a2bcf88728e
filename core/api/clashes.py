"""`loaded` in a PATCH: the request is refused if it would overwrite what someone else has just saved."""

import functools
import json
from collections.abc import Callable
from typing import Any, TypeVar, cast

from rest_framework.generics import GenericAPIView
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import Conflict, Refusal
from common.locks import KeyedLocks
from core import edits

LOADED = "loaded"
CLASH = "Someone else changed this while you were editing it. Compare the two values, then save again."

Handler = TypeVar("Handler", bound=Callable[..., Response])

_row_locks = KeyedLocks()


def refuses_clashes(handler: Handler) -> Handler:
    """Marks a `partial_update` whose body may carry `loaded`: the edited fields, as the caller read them."""

    @functools.wraps(handler)
    def checked(view: GenericAPIView[Any], request: Request, *args: Any, **kwargs: Any) -> Response:
        body = request.data
        # Not a transaction: a service may take locks of its own, which must come before the database's.
        with _row_locks[request.path]:
            if isinstance(body, dict) and LOADED in body:
                row = view.get_serializer(view.get_object()).data
                _check(body, stored=json.loads(JSONRenderer().render(row)))
            return handler(view, request, *args, **kwargs)

    return cast(Handler, checked)


def _check(body: dict[str, Any], stored: dict[str, Any]) -> None:
    loaded = body[LOADED]
    if not isinstance(loaded, dict) or not loaded.keys() <= stored.keys() & body.keys():
        raise Refusal(f"`{LOADED}` must map fields that this request changes to the values that you read.")
    merged = edits.merge(loaded=loaded, typed={name: body[name] for name in loaded}, stored=stored)
    if merged.clashes:
        names = [clash.path[0] for clash in merged.clashes]
        raise Conflict(CLASH, code="EDIT_CLASH", stored={name: stored[name] for name in names})
