"""What deleting a channel does, and what other deletions do to cards and channels."""

from django.db.models import Q

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from inbox.models import Card, Channel

DECLARATIONS: list[Declaration] = [
    Deletable(
        "channel",
        Channel,
        "Its URL cannot be recovered afterwards.",
        roles.OPERATE,
        visible=lambda user: Channel.objects.filter(user=user),
    ),
    Dependants(
        "inbox.Card.session",
        Consequence.DELETED,
        "Cards that wait for an answer",
        Q(state=Card.State.PENDING),
    ),
    Dependants("inbox.Channel.user", Consequence.DELETED, "Notification channels"),
    Dependants("inbox.Rule.project", Consequence.DELETED, "Rules"),
    Unlisted(["inbox.RuleTally.project"], because="it only counts answers"),
    Unlisted(["inbox.Card.launch"], because="it is listed with its session"),
    Unlisted(
        ["inbox.Notification.card", "inbox.Notification.turn", "inbox.Notification.channel"],
        because="nothing is left to send, or nowhere",
    ),
]
