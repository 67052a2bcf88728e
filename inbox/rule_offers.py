"""Offers a rule for a request that people have often allowed in a project, and never denied."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from claude_code.transcript.masking import mask_all
from common.errors import NotFound
from core import audit, changes
from inbox import rule_answers, rules
from inbox.models import RULES_TOPIC, Card, Rule, RuleTally

OFTEN = 3


@dataclass(frozen=True)
class RuleOffer:
    id: int  # its tally's
    project_id: int
    rule: str
    times_allowed: int
    confined_only: bool


def count(card: Card, *, is_allowed: bool) -> None:
    """Notes a person's answer. Allowing counts only where a rule could have done it."""
    if not card.rule or card.session is None or (is_allowed and not rule_answers.is_offered_on(card)):
        return
    tally, _ = RuleTally.objects.get_or_create(
        project_id=card.session.project_id, digest=Rule.digest_of(card.rule), defaults={"confined_only": True}
    )
    row = RuleTally.objects.filter(pk=tally.pk)
    if not is_allowed:
        row.update(is_ruled_out=True)
    elif rule_answers.is_confined(card.session, card.rule):
        row.update(times_allowed=F("times_allowed") + 1)
    else:
        row.update(times_allowed=F("times_allowed") + 1, confined_only=False)
    changes.announce(RULES_TOPIC)


def current() -> list[RuleOffer]:
    """The most often allowed first. An offer takes its words from a card, so it lapses with the last one."""
    has_rule = Exists(Rule.objects.filter(project=OuterRef("project"), digest=OuterRef("digest")))
    often = RuleTally.objects.filter(~has_rule, times_allowed__gte=OFTEN, is_ruled_out=False)
    recent = Card.objects.filter(session__project__in=often.values("project")).exclude(rule="")
    texts = {
        Rule.digest_of(text): text
        for text in recent.order_by().values_list("rule", flat=True).distinct()
        if mask_all(text) == text  # part of it may have been stored as a secret since
    }
    return [
        RuleOffer(tally.pk, tally.project_id, texts[tally.digest], tally.times_allowed, tally.confined_only)
        for tally in often.order_by("-times_allowed", "id")
        if tally.digest in texts
    ]


def accept(*, actor: audit.Actor, offer_id: int) -> Rule:
    offer = _find(offer_id)
    return rules.make(
        actor=actor, project_id=offer.project_id, text=offer.rule, confined_only=offer.confined_only
    )


@transaction.atomic
def dismiss(*, actor: audit.Actor, offer_id: int) -> None:
    offer = _find(offer_id)
    RuleTally.objects.filter(pk=offer.id).update(is_ruled_out=True)
    audit.record(actor, "rule.dismiss_offer", f"offer {offer.id}", project=offer.project_id)
    changes.announce(RULES_TOPIC)


def _find(offer_id: int) -> RuleOffer:
    for offer in current():
        if offer.id == offer_id:
            return offer
    raise NotFound("That rule is no longer offered. It was made or dismissed, or its request was denied.")
