"""Reads why the API failed a turn, from the record that the CLI writes in place of an answer."""

from dataclasses import dataclass
from enum import StrEnum

from claude_code.config_folder.config import section
from claude_code.hooks.status_line import LATEST_TIME
from claude_code.transcript.messages import Record, messages_of, text_at

MAX_MESSAGE = 4000
MODEL_LIMIT_PREFIX = "seven_day_"
MODELS_WITH_OWN_LIMIT = ("opus", "sonnet")


class Cause(StrEnum):
    LIMIT = "limit"
    LOGIN = "login"
    ACCOUNT = "account"  # such as an empty balance
    MODEL = "model"
    OTHER = "other"  # the one cause that another prompt may well not meet


CAUSES = {
    "rate_limit": Cause.LIMIT,
    "authentication_failed": Cause.LOGIN,
    "billing_error": Cause.ACCOUNT,
    "account_on_hold": Cause.ACCOUNT,
    "cloud_credential_error": Cause.ACCOUNT,
    "oauth_org_not_allowed": Cause.ACCOUNT,
    "verification_required": Cause.ACCOUNT,
    "model_not_found": Cause.MODEL,
}


@dataclass(frozen=True)
class ApiFailure:
    """An API error that ended a turn. The fields after `cause` describe a usage limit."""

    message: str
    cause: Cause = Cause.OTHER
    resets_at: float | None = None
    is_model_limit: bool = False  # other models may still be used
    limited_model: str = ""  # a part of the model's name, if the limit says which it is


def parse(record: Record) -> ApiFailure:
    text = "\n".join(message.text for message in messages_of(record))[:MAX_MESSAGE] or "The API failed."
    cause = CAUSES.get(text_at(record, "error"), Cause.OTHER)
    quota = section(record, "quotaLimits")
    resets_at = quota.get("resetsAt") if quota.get("status") == "rejected" else None
    if not isinstance(resets_at, int | float) or not 0 < resets_at < LATEST_TIME:
        return ApiFailure(text, cause)
    kind = text_at(quota, "rateLimitType")
    model = kind.removeprefix(MODEL_LIMIT_PREFIX)
    return ApiFailure(
        text,
        cause,
        resets_at,
        is_model_limit=kind.startswith(MODEL_LIMIT_PREFIX),
        limited_model=model if model in MODELS_WITH_OWN_LIMIT else "",
    )
