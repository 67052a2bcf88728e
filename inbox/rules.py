"""Makes and revokes a project's rules: requests that are always allowed there."""

from django.db import transaction

from common.errors import NotFound
from core import audit, changes
from inbox import rule_answers
from inbox.models import RULES_TOPIC, Rule, RuleTally


@transaction.atomic
def make(*, actor: audit.Actor, project_id: int, text: str, confined_only: bool = False) -> Rule:
    """Adds a rule, which also answers the requests that wait. One that exists is never narrowed."""
    rule, is_new = Rule.objects.get_or_create(
        project_id=project_id,
        digest=Rule.digest_of(text),
        defaults={"rule": text, "author": audit.name_of(actor), "confined_only": confined_only},
    )
    is_widened = rule.confined_only and not confined_only
    if is_widened:
        rule.confined_only, rule.author = False, audit.name_of(actor)
        Rule.objects.filter(pk=rule.pk).update(confined_only=False, author=rule.author)
    if is_new or is_widened:
        audit.record(actor, "rule.create", rule, project=project_id, confined_only=confined_only)
        changes.announce(RULES_TOPIC)
    # Afterwards, since two answers that each locked the other's card would deadlock.
    transaction.on_commit(lambda: rule_answers.answer_waiting(rule))
    return rule


@transaction.atomic
def revoke(*, actor: audit.Actor, project_id: int, rule_id: int) -> None:
    rule = Rule.objects.select_for_update().filter(project=project_id, pk=rule_id).first()
    if rule is None:
        raise NotFound("This project has no such rule. It may have been revoked already.")
    audit.record(actor, "rule.revoke", rule, project=project_id, author=rule.author, uses=rule.uses)
    RuleTally.objects.update_or_create(
        project_id=project_id, digest=rule.digest, defaults={"is_ruled_out": True}
    )
    rule.delete()
    changes.announce(RULES_TOPIC)
