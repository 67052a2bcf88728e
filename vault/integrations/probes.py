"""One harmless request for each provider, that shows whether its credential works."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vault.integrations import oauth
from vault.integrations.calls import CallFailed, Health, ServiceCaller, ServiceResponse, bearer

Values = Mapping[str, str]

MAX_PAGES = 50
SLACK_REFUSALS = (
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
)


@dataclass(frozen=True)
class ProbeResult:
    message: str
    count: int | None = None
    models: list[dict[str, str]] = field(default_factory=list)


def _counted(count: int, noun: str) -> ProbeResult:
    return ProbeResult(f"{count} {noun}{'' if count == 1 else 's'}.", int(count))


def _readable(answer: ServiceResponse, what: str) -> ServiceResponse:
    """For providers that answer 401 to a bad credential, and 403 to a good one that lacks a right."""
    if answer.status == 403:
        raise CallFailed(Health.AUTH_OK, f"The credential is recognised, but may not read {what}.")
    return answer.checked()


def anthropic(caller: ServiceCaller, values: Values) -> ProbeResult:
    headers = {"x-api-key": values["api_key"], "anthropic-version": "2023-06-01"}
    models: list[dict[str, str]] = []
    cursor: dict[str, str] = {}
    for _ in range(MAX_PAGES):
        answer = caller.get(f"{values['base_url']}/v1/models", headers, limit=1000, **cursor)
        page = _readable(answer, "the models").json()
        models += [
            {"id": str(one["id"]), "name": str(one.get("display_name") or one["id"])} for one in page["data"]
        ]
        if not page.get("has_more"):
            return ProbeResult(_counted(len(models), "model").message, len(models), models)
        cursor = {"after_id": page["last_id"]}
    raise CallFailed(Health.ERROR, f"The list of models did not end after {MAX_PAGES} pages.")


def openai(caller: ServiceCaller, values: Values) -> ProbeResult:
    organisation = {"OpenAI-Organization": values["org_id"]} if values["org_id"] else {}
    answer = caller.get(f"{values['base_url']}/models", bearer(values["api_key"]) | organisation)
    if answer.status == 403 and b"unsupported_country" in answer.body:
        raise CallFailed(Health.ERROR, "OpenAI does not serve this server's region.")
    return _counted(len(_readable(answer, "the models").json()["data"]), "model")


def github(caller: ServiceCaller, values: Values) -> ProbeResult:
    headers = bearer(values["token"]) | {"Accept": "application/vnd.github+json"}
    answer = caller.get(f"{values['base_url']}/user", headers)
    # GitHub also reports both of its rate limits as 403.
    is_limited = answer.headers.get("x-ratelimit-remaining") == "0" or b"rate limit" in answer.body.lower()
    if answer.status == 403 and is_limited:
        raise answer.rate_limited()
    return ProbeResult(f"Signed in as {_readable(answer, 'its user').json()['login']}.")


def gitea(caller: ServiceCaller, values: Values) -> ProbeResult:
    url = f"{values['base_url'].removesuffix('/api/v1')}/api/v1/user"
    answer = caller.get(url, {"Authorization": f"token {values['token']}"})
    return ProbeResult(f"Signed in as {_readable(answer, 'its user').json()['login']}.")


def gitlab(caller: ServiceCaller, values: Values) -> ProbeResult:
    answer = caller.get(
        f"{values['base_url'].removesuffix('/api/v4')}/api/v4/user", {"PRIVATE-TOKEN": values["token"]}
    )
    if b"insufficient_" not in answer.body:  # any other 403 is a blocked user
        answer.checked()
    return ProbeResult(f"Signed in as {_readable(answer, 'its user').json()['username']}.")


def slack(caller: ServiceCaller, values: Values) -> ProbeResult:
    answer = caller.request("POST", f"{values['base_url']}/auth.test", headers=bearer(values["bot_token"]))
    result = answer.checked().json()
    if result["ok"]:
        return ProbeResult(f"Signed in to {result['team']} as {result['user']}.")
    error = str(result["error"])[:60]  # Slack's errors come inside a 200
    if error == "ratelimited":
        raise answer.rate_limited()
    states = {"missing_scope": Health.AUTH_OK, **dict.fromkeys(SLACK_REFUSALS, Health.AUTH_ERROR)}
    raise CallFailed(states.get(error, Health.ERROR), f"Slack said {error}.")


def hetzner(caller: ServiceCaller, values: Values) -> ProbeResult:
    count, page = 0, 1
    for _ in range(MAX_PAGES):
        answer = caller.get(f"{values['base_url']}/servers", bearer(values["token"]), page=page, per_page=50)
        listing = _readable(answer, "the servers").json()
        paging = listing["meta"]["pagination"]
        if paging.get("total_entries") is not None:  # null when Hetzner does not know it
            return _counted(paging["total_entries"], "server")
        count, page = count + len(listing["servers"]), paging["next_page"]
        if page is None:
            return _counted(count, "server")
    raise CallFailed(Health.ERROR, f"The list of servers did not end after {MAX_PAGES} pages.")


def digitalocean(caller: ServiceCaller, values: Values) -> ProbeResult:
    answer = caller.get(f"{values['base_url']}/v2/apps", bearer(values["token"]), per_page=1)
    return _counted(_readable(answer, "the apps").json()["meta"].get("total", 0), "app")


def datashield_auth(caller: ServiceCaller, values: Values) -> ProbeResult:
    found = []
    if values["client_id"]:
        client = oauth.OAuthClient(values, caller)
        token = client.mint(scope=values["scope"])
        if not client.can_revoke:
            raise CallFailed(Health.AUTH_OK, "A token was granted, but the server cannot revoke tokens.")
        client.revoke(token.value)
        found.append("A token was granted and revoked.")
    if values["manifest_url"]:
        manifest = caller.get(values["manifest_url"], bearer(values["manifest_token"])).checked().json()
        # This only catches a mistaken key. A sync checks the signature.
        if manifest["public_key"] != values["manifest_public_key"]:
            raise CallFailed(Health.ERROR, "The source's key is not the pinned one. Ask its admin for it.")
        found.append("The manifest can be read.")
    return ProbeResult(" ".join(found))
