"""`Idempotency-Key`: a request that is sent again gets its first answer, and is not carried out twice."""

import functools
import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar, cast

from django.core.exceptions import ValidationError
from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import Conflict, Refusal
from common.locks import KeyedLocks
from core import transactions
from core.api.conventions import Guarded
from core.models import KeyedRequest

HEADER = "Idempotency-Key"
REPLAYED = "Idempotent-Replayed"
MAX_KEY = 255
KEPT_FOR = timedelta(hours=24)
PARAMETER = OpenApiParameter(
    HEADER,
    location=OpenApiParameter.HEADER,
    description="For 24 hours, the same request with the same key gets the first answer and does nothing.",
)

Handler = TypeVar("Handler", bound=Callable[..., Response])

_in_progress = KeyedLocks()


class KeyReused(Refusal):
    status = 422
    code = "KEY_REUSED"


def idempotent(*, atomic: bool) -> Callable[[Handler], Handler]:
    """Makes a view honour `Idempotency-Key`.

    `atomic` is for a view that only writes rows. One that starts a process cannot be rolled back.
    """

    def decorate(handler: Handler) -> Handler:
        @functools.wraps(handler)
        def keyed(view: Guarded, request: Request, *args: Any, **kwargs: Any) -> Response:
            key = request.headers.get(HEADER)
            if key is None:
                return handler(view, request, *args, **kwargs)
            if not (0 < len(key) <= MAX_KEY and key.isprintable()):
                raise Refusal(f"An {HEADER} is 1 to {MAX_KEY} printable characters. A UUID will do.")
            asked = json.dumps([request.path, request.data], sort_keys=True).encode()
            claim = KeyedRequest(user=view.user, key=key, fingerprint=hashlib.sha256(asked).hexdigest())
            once = transactions.atomic(_once) if atomic else _once
            with _in_progress[view.user.pk, key]:
                return once(claim, lambda: handler(view, request, *args, **kwargs), atomic=atomic)

        return cast(Handler, extend_schema(parameters=[PARAMETER])(keyed))

    return decorate


def _once(claim: KeyedRequest, carry_out: Callable[[], Response], *, atomic: bool) -> Response:
    KeyedRequest.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    if earlier := KeyedRequest.objects.filter(user=claim.user, key=claim.key).first():
        return _replay(earlier, claim)
    claim.pk = None  # a transaction may be run again
    claim.save()
    try:
        response = carry_out()
    except (Refusal, APIException, ValidationError, Http404):
        if not atomic:
            claim.delete()  # nothing happened, so the key is free for a corrected request
        raise
    claim.status, claim.body = response.status_code, json.dumps(response.data)
    claim.save()
    return response


def _replay(earlier: KeyedRequest, claim: KeyedRequest) -> Response:
    if earlier.fingerprint != claim.fingerprint:
        raise KeyReused(f"This {HEADER} was used for a different request. Give each request its own.")
    if earlier.status is None:
        raise Conflict(
            "The server stopped or failed while it carried out this request, so it may have taken effect. "
            "Look at the sessions before you send it with a new key.",
            code="OUTCOME_UNKNOWN",
        )
    return Response(json.loads(earlier.body), status=earlier.status, headers={REPLAYED: "true"})
