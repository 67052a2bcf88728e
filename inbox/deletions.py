"""What deleting a channel does, and what other deletions do to cards and channels."""

from django.db.models import Q

from core import deletion, roles
from core.deletion import Deletable, Dependants, Outcome
from inbox.models import Card, Channel

deletion.register(
    Deletable(
        "channel",
        Channel,
        "Its URL cannot be recovered afterwards.",
        roles.OPERATE,
        visible=lambda user: Channel.objects.filter(user=user),
    ),
    Dependants(
        "inbox.Card.session", Outcome.DELETED, "Cards that wait for an answer", Q(state=Card.State.PENDING)
    ),
    Dependants("inbox.Channel.user", Outcome.DELETED, "Notification channels"),
)
deletion.leave_unlisted(
    "inbox.Notification.card", "inbox.Notification.channel", because="nothing is left to send, or nowhere"
)
