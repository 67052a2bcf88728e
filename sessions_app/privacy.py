"""Keeps others from steering a session that runs on a private account. They may still watch and stop it."""

from django.contrib.auth.models import User

from core import accounts, audit
from core.models import Account
from sessions_app import spent_budgets
from sessions_app.models import Session


def account_of(session: Session) -> Account | None:
    """The account that the session runs on, or would go on with."""
    if session.is_running:
        return session.resolved_account
    if session.account or session.resolved_account:
        return session.account or session.resolved_account
    return accounts.find_default_for(session.owner, session.project.host_id)


def require_may_prompt(actor: audit.Actor, session: Session) -> None:
    """As `require_may_steer`, for what gives the agent new work."""
    require_may_steer(actor, session)
    spent_budgets.require_may_prompt(actor, session.owner_id)


def require_may_steer(actor: audit.Actor, session: Session) -> None:
    """Refuses a person who would spend another's private account through this session."""
    if isinstance(actor, User) and (account := account_of(session)):
        accounts.require_usable(account, actor)
