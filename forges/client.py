"""Requests about one repository of a forge: their paging, rate limits and failures."""

import contextlib
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from common.errors import NotFound
from forges import rate_limits
from forges.errors import ForgeFailed, RateLimited, Unreachable
from vault.entries import printable
from vault.integrations import services
from vault.integrations.calls import CallFailed, Health, ServiceCaller, ServiceResponse
from vault.models import Integration

TIMEOUT_S = 30
RETRY_S = 30
MAX_PAGES = 50
MAX_KEPT_BYTES = 16 << 20

_lock = threading.Lock()
_kept: OrderedDict[Hashable, ServiceResponse] = OrderedDict()  # answers that have an ETag, oldest first


class RepositoryClient:
    """Every request goes to the integration's own address, whatever links an answer holds."""

    def __init__(
        self,
        integration: Integration,
        url: str,
        token: str,
        headers: Mapping[str, str],
        *,
        is_personal: bool = False,
    ) -> None:
        self._label = services.provider_of(integration).label
        self._name = integration.name
        # Each token has its own rate limit, and may see other things.
        self._credential = (integration.pk, integration.updated_at, hashlib.sha256(token.encode()).digest())
        self._holder = "your own token" if is_personal else f"the integration {integration.name}"
        self._place = "on your Profile page" if is_personal else f"in the integration {integration.name}"
        self._url = url
        self._token = token
        self._headers = headers

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._get(path, query))

    def get_user(self) -> Any:
        """The account that the token belongs to."""
        api = self._url.rsplit("/", 3)[0]
        return self._json(self._request("GET", "/user", under=api, headers=self._headers))

    def send(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        answer = self._request(method, path, headers=self._headers, json=body)
        return self._json(answer) if answer.body.strip() else None

    def pages(self, path: str, *, within: str = "", **query: Any) -> Iterator[Any]:
        """Every item of a list, which is the answer or its field `within`."""
        count = 0
        for page in range(1, MAX_PAGES + 1):
            answer = self._get(path, {**query, "page": page})
            found = self._json(answer)
            items = (found[within] if within else found) or []
            yield from items
            count += len(items)
            # Some of Gitea's lists give only their length.
            has_more = count < int(answer.headers.get("x-total-count", 0))
            if not items or not (has_more or 'rel="next"' in answer.headers.get("link", "")):
                return
        raise ForgeFailed(f"A list of {self._label}'s did not end after {MAX_PAGES} pages.")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Refuses an answer that does not have the shape which the block expects."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise self._not_understood() from None

    def _not_understood(self) -> ForgeFailed:
        return ForgeFailed(
            f"The answer is not one of {self._label}. Check the address of the integration {self._name}."
        )

    def _json(self, answer: ServiceResponse) -> Any:
        try:
            return answer.json()
        except CallFailed:
            raise self._not_understood() from None

    def _get(self, path: str, query: Mapping[str, Any]) -> ServiceResponse:
        """Asks only for what has changed. GitHub does not count a 304 against the rate limit."""
        key = (self._credential, self._url, path, *sorted(query.items()))
        earlier = _kept.get(key)
        condition = {"If-None-Match": earlier.headers["etag"]} if earlier else {}
        answer = self._request("GET", path, headers={**self._headers, **condition}, params=query or None)
        if answer.status == 304 and earlier:
            answer = earlier
        if "etag" in answer.headers and not _is_full(answer, query):
            _keep(key, answer)
        return answer

    def _request(self, method: str, path: str, *, under: str = "", **options: Any) -> ServiceResponse:
        if rate_limits.left_s(self._credential):
            raise self._rate_limited()
        try:
            answer = ServiceCaller(TIMEOUT_S).request(method, (under or self._url) + path, **options)
        except CallFailed as failure:
            if failure.status == Health.UNREACHABLE:
                raise Unreachable(f"{self._label} cannot be reached. {failure}", wait_s=RETRY_S) from None
            raise ForgeFailed(f"{self._label} could not be asked. {failure}") from None
        rate_limits.note(self._credential, answer)
        if answer.status >= 300 and answer.status != 304:
            raise self._refusal(answer)
        return answer

    def _rate_limited(self) -> RateLimited:
        wait_s = max(rate_limits.left_s(self._credential), 1)
        when = f"{wait_s} s" if wait_s < 120 else f"{round(wait_s / 60)} minutes"
        return RateLimited(f"{self._label} is rate limiting, and is left alone for {when}.", wait_s=wait_s)

    def _refusal(self, answer: ServiceResponse) -> Exception:
        if rate_limits.is_refusal(answer):
            return self._rate_limited()
        if answer.status >= 500:
            return Unreachable(f"{self._label} answered HTTP {answer.status}.", wait_s=RETRY_S)
        if answer.status == 404:
            return NotFound(f"{self._label} does not have it, or {self._holder} may not see it.")
        if answer.status == 401:
            message = f"{self._label} refused the token. Enter a new one {self._place}."
        elif answer.status < 400:
            message = (
                f"{self._label} redirects, and a token never follows. If the repository has moved, "
                "give git its new address with `git remote set-url`."
            )
        else:
            message = f"{self._label} refused: {self._reason(answer)}"
        return ForgeFailed(message, answered=answer.status)

    def _reason(self, answer: ServiceResponse) -> str:
        said = ""
        with contextlib.suppress(CallFailed, AttributeError, TypeError):
            found = answer.json()
            details = [
                one.get("message") if isinstance(one, dict) else one for one in found.get("errors") or []
            ]
            said = ": ".join(filter(None, [found.get("message"), *details]))
        said = printable(" ".join(said.replace(self._token, services.MASK).split()))[:500]
        return f"{said.rstrip('.') or f'HTTP {answer.status}'}."


def _is_full(answer: ServiceResponse, query: Mapping[str, Any]) -> bool:
    """Whether this is a last page with no room left. A further page could appear without changing it."""
    if "per_page" not in query or 'rel="next"' in answer.headers.get("link", ""):
        return False
    with contextlib.suppress(CallFailed):
        return isinstance(items := answer.json(), list) and len(items) >= query["per_page"]
    return False


def _keep(key: Hashable, answer: ServiceResponse) -> None:
    with _lock:
        _kept[key] = answer
        _kept.move_to_end(key)
        while sum(len(one.body) + 1024 for one in _kept.values()) > MAX_KEPT_BYTES:
            _kept.popitem(last=False)
