import hashlib

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from claude_code.transcript.masking import mask_all
from core import roles
from core.models import Project, SealedField
from sessions_app.models import Launch, Session, Turn

INBOX_TOPIC = "inbox"
CHANNELS_TOPIC = "channels"
RULES_TOPIC = "rules"


class Card(models.Model):
    """Something that waits for a person. It is answered at most once."""

    class State(models.TextChoices):
        PENDING = "pending"
        ANSWERED = "answered"
        WITHDRAWN = "withdrawn"

    kind = models.CharField(max_length=32)
    key = models.CharField(max_length=200, db_index=True, help_text="What it is about, within its kind.")
    session = models.ForeignKey(Session, models.CASCADE, null=True, blank=True, related_name="+")
    launch = models.ForeignKey(
        Launch,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The card goes when this launch ends.",
    )
    hold = models.CharField(max_length=200, blank=True, help_text="Why its session is waiting, if it is.")
    held_ids = models.JSONField(
        default=list, db_default=[], blank=True, help_text="More sessions that it holds."
    )
    user_ids = models.JSONField(
        null=True,
        blank=True,
        help_text="Whom one without a session is for, besides admins. Null is everyone.",
    )
    group = models.CharField(max_length=64, blank=True, help_text="The same for cards that ask the same.")
    title = models.CharField(max_length=200)
    summary = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict, blank=True)
    actions = models.JSONField(default=list, blank=True)
    rule = models.TextField(blank=True, help_text="The rule that names its request, if one does.")
    created_at = models.DateTimeField(auto_now_add=True)
    is_notified = models.BooleanField(default=False)

    state = models.CharField(max_length=16, choices=State, default=State.PENDING, db_index=True)
    answer = models.JSONField(default=dict, blank=True)
    answered_by = models.CharField(max_length=150, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "inbox_cards"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"], condition=models.Q(state="pending"), name="one_pending_card"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def is_for(self, user: User) -> bool:
        return self.user_ids is None or user.pk in self.user_ids or user.has_perm(roles.ADMINISTER)


class Rule(models.Model):
    """A request that is always allowed in one project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    rule = models.TextField(help_text="In Claude Code's notation.")
    digest = models.CharField(max_length=64, help_text="Of the rule, which may be too long for an index.")
    confined_only = models.BooleanField(
        default=False, db_default=False, help_text="It applies only in a sandbox or a pool."
    )
    author = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)
    uses = models.PositiveIntegerField(default=0, help_text="How many requests it has allowed.")
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "project_rules"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_rule_a_request")]

    def __str__(self) -> str:
        return mask_all(self.rule)

    @staticmethod
    def digest_of(text: str) -> str:
        return hashlib.sha256(text.encode()).hexdigest()


class RuleTally(models.Model):
    """How people have answered one request in one project. It outlives the cards, without their words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, help_text="Of the rule that would allow the request.")
    times_allowed = models.PositiveIntegerField(default=0)
    confined_only = models.BooleanField(
        default=False, db_default=False, help_text="It has been allowed only in a sandbox or a pool."
    )
    is_ruled_out = models.BooleanField(
        default=False, help_text="The request was denied, its offer dismissed or its rule revoked."
    )

    class Meta:
        db_table = "rule_tallies"
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_tally_a_request")]

    def __str__(self) -> str:
        return self.digest


class Channel(models.Model):
    """An Apprise URL at which one user hears of new cards, and of finished turns if they choose."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    service = models.CharField(max_length=100)
    url_enc = SealedField(editable=False)
    only_mine = models.BooleanField(default=True, help_text="Leave out the sessions of other users.")
    finished_turns = models.BooleanField(default=False, help_text="Also send unread turns.")
    last_sent_at = models.DateTimeField(null=True, blank=True)
    last_error = models.CharField(max_length=300, blank=True)

    class Meta:
        db_table = "notification_channels"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Notification(models.Model):
    """A card or a turn that has yet to be sent to one channel. The row goes once it is sent, or given up."""

    card = models.ForeignKey(Card, models.CASCADE, null=True, blank=True, related_name="+")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, blank=True, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    failures = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "unsent_notifications"
        ordering = ["due_at", "id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(card=None) ^ models.Q(turn=None), name="notifies_of_card_or_turn"
            )
        ]

    def __str__(self) -> str:
        return f"{self.card or self.turn} to {self.channel}"
