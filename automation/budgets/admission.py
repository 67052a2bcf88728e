"""Whether new work could spend anything."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from automation.budgets import counting, limits
from automation.budgets.limits import Limit, Source, Whose
from automation.caps import verdicts
from common.errors import Conflict, Refusal
from core import audit
from core.models import Conversation, Project
from sessions_app import spent_budgets
from sessions_app.models import Session, SharedBudget
from usage.models import Attribution


def obstacle(
    *, project: Project, owner: User | None = None, shared_budget: SharedBudget | None = None
) -> str:
    """Names a spent budget at which such a session would pause at once, or is empty."""
    try:
        return _obstacle(Session(project=project, owner=owner, shared_budget=shared_budget))
    except Refusal as refusal:  # the prices cannot be read
        return str(refusal)


def require_for_brief(actor: audit.Actor, conversation_id: str) -> None:
    """A brief is a request that no hook can hold. It counts towards the conversation that it is of."""
    project_id = Conversation.objects.filter(pk=conversation_id).values_list("project", flat=True).first()
    paid = Attribution.objects.filter(claude_session_id=conversation_id).last()
    for owner_id in {actor.pk if isinstance(actor, User) else None, paid.user_id if paid else None}:
        if found := _obstacle(Session(project_id=project_id or 0, owner_id=owner_id)):
            raise Conflict(f"{found} A brief would cost more.", code="BUDGET_SPENT")


def note_spent_people(periodic: Iterable[Limit]) -> None:
    """Tells `spent_budgets` whose own budgets are spent."""
    personal = [limit for limit in periodic if limit.scope.whose is Whose.PERSON]
    spent = counting.by_scope([limit.scope for limit in personal])
    spent_budgets.by_person = {
        limit.scope.id: verdicts.explain(limit, spent[limit.scope])
        for limit in sorted(personal, key=lambda limit: limit.resets_at or 0)  # the one that lasts longest
        if spent[limit.scope] >= limit.usd
    }


def _obstacle(draft: Session) -> str:
    for limit in limits.of(draft):
        spent = counting.by_scope([limit.scope], afresh=limit.source is Source.SHARED)[limit.scope]
        if spent >= limit.usd:
            return verdicts.explain(limit, spent)
    return ""
