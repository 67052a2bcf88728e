"""The bodies of the inbox's routes."""

from typing import Any

from rest_framework import serializers

from claude_code.transcript.masking import mask_all
from core import roles
from core.api.conventions import id_filter
from inbox import cards, trust_cards
from inbox.models import Card, Channel, Rule

MAX_MESSAGE_CHARS = 20_000


class CardActionSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="Send it as the decision.")
    label = serializers.CharField()  # type: ignore[assignment]
    tone = serializers.ChoiceField(["primary", "plain", "danger"])
    asks = serializers.CharField(help_text="What the message is for, if the action takes one.")
    link = serializers.CharField(help_text="A console path. Such an action is no decision.")


class QuestionOptionSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    description = serializers.CharField()


class QuestionSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    header = serializers.CharField()
    multiple = serializers.BooleanField()
    options = QuestionOptionSerializer(many=True)


class DetailsSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(default="", help_text="A paragraph.")
    tool = serializers.CharField(default="")
    agent = serializers.CharField(default="", help_text="The type of the sub-agent that asks, if one does.")
    command = serializers.CharField(default="")
    path = serializers.CharField(default="")
    patch = serializers.CharField(default="", help_text="Unified-diff hunks.")
    inputs = serializers.CharField(default="", help_text="The tool's other inputs, one a line.")
    plan = serializers.CharField(default="", help_text="Markdown.")
    screen = serializers.CharField(default="", help_text="The end of the terminal when the card appeared.")
    rule = serializers.CharField(default="", help_text="The rule that allow_project makes.")
    why_no_rule = serializers.CharField(default="", help_text="What keeps rules from applying.")
    questions = QuestionSerializer(many=True, default=list)
    grants = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="What allow_session also allows."
    )


class CardSerializer(serializers.ModelSerializer[Card]):
    kind = serializers.CharField(
        help_text="permission, question, plan, trust, dialog, failed_turn or another."
    )
    session_id = serializers.IntegerField(allow_null=True)
    held_ids = serializers.ListField(
        child=serializers.IntegerField(), help_text="More sessions that it holds."
    )
    is_mine = serializers.SerializerMethodField(
        help_text="False if it has no session, and is for other people."
    )
    holds = serializers.SerializerMethodField(help_text="Whether its agent waits for the answer.")
    group = serializers.CharField(
        help_text="Cards that ask the same, in one project and confinement, share it. It may be blank."
    )
    details = DetailsSerializer()
    actions = CardActionSerializer(many=True)

    class Meta:
        model = Card
        fields = [
            *("id", "kind", "session_id", "held_ids", "is_mine", "holds", "group"),
            *("title", "summary", "details", "actions", "created_at"),
        ]

    def get_holds(self, card: Card) -> bool:
        return bool(card.hold)

    def get_is_mine(self, card: Card) -> bool:
        return card.is_for(self.context["user"])

    def to_representation(self, card: Card) -> dict[str, Any]:
        """Whoever can answer must see exactly what will run. For anyone else, secrets are masked."""
        shown = super().to_representation(card)
        user = self.context["user"]
        needs = {action["id"]: cards.entitlement_for(action, user) for action in card.actions}
        shown["actions"] = [
            action
            for action in shown["actions"]
            if not needs[action["id"]] or user.has_perm(needs[action["id"]])
        ]
        if not user.has_perm(roles.OPERATE):
            shown |= {name: _masked(shown[name]) for name in ("title", "summary", "details")}
            if card.kind == trust_cards.KIND:  # no terminal shows these files, and any value may be a secret
                shown["details"]["inputs"] = shown["summary"]
        return shown


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _masked(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_masked(inner) for inner in value]
    return mask_all(value) if isinstance(value, str) else value


class CardQuery(serializers.Serializer[Any]):
    notices = serializers.BooleanField(default=False, help_text="Adds the cards that only tell of something.")
    session = id_filter()
    mine = serializers.BooleanField(default=False, help_text="Leaves out the sessions of other users.")


class CardAnswerSerializer(serializers.Serializer[Any]):
    decision = serializers.CharField(
        max_length=64,
        help_text="allow, allow_session, allow_project, deny, terminal, or another of the card's actions.",
    )
    message = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        max_length=MAX_MESSAGE_CHARS,
        help_text="Goes to the agent with a denial. It also answers a single question.",
    )
    answers = serializers.DictField(
        child=serializers.CharField(max_length=MAX_MESSAGE_CHARS),
        default=dict,
        help_text="A text for each question, by the question's own text.",
    )

    def validate_message(self, message: str | None) -> str:
        return message or ""

    def validate_answers(self, answers: dict[str, str]) -> dict[str, str]:
        for question in answers:
            serializers.CharField(trim_whitespace=False).run_validation(question)
        return answers


class CardOutcomeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    decision = serializers.CharField(source="answer.decision")
    answered_by = serializers.CharField()


class RuleSerializer(serializers.ModelSerializer[Rule]):
    project_id = serializers.IntegerField()
    rule = serializers.SerializerMethodField(help_text="In Claude Code's notation.")

    class Meta:
        model = Rule
        fields = ["id", "project_id", "rule", "confined_only", "author", "created_at", "uses", "last_used_at"]
        read_only_fields = fields

    def get_rule(self, rule: Rule) -> str:
        """Part of it may have been stored as a secret since it was made."""
        return mask_all(rule.rule)


class RuleOfferSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    project_id = serializers.IntegerField()
    rule = serializers.CharField()
    times_allowed = serializers.IntegerField()
    confined_only = serializers.BooleanField(help_text="The rule would apply only in a sandbox or a pool.")


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    name = serializers.CharField(max_length=100, required=False, allow_blank=True)

    class Meta:
        model = Channel
        fields = ["id", "name", "service", "only_mine", "finished_turns", "last_sent_at", "last_error"]
        read_only_fields = ["service", "last_sent_at", "last_error"]


class NewChannelSerializer(ChannelSerializer):
    url = serializers.CharField(max_length=2000, help_text="An Apprise URL. It is never read back.")

    class Meta(ChannelSerializer.Meta):
        fields = ["name", "only_mine", "finished_turns", "url"]


class PresenceSerializer(serializers.Serializer[Any]):
    window = serializers.CharField(max_length=64, help_text="Any name that this window keeps.")
    session_id = serializers.IntegerField(allow_null=True)
