"""The shapes of a turn. Secrets in its texts are masked."""

from rest_framework import serializers

from claude_code.transcript.messages import readable
from claude_code.transcript.turns import MAX_ANSWER
from sessions_app.models import Turn


class MaskedText(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return readable(value, MAX_ANSWER)


class LastTurnSerializer(serializers.ModelSerializer[Turn]):
    answer = MaskedText(allow_blank=True)
    error = serializers.SerializerMethodField(help_text="Why it failed or was cut short, if that is known.")

    class Meta:
        model = Turn
        fields = ["id", "outcome", "answer", "error", "ended_at"]

    def get_error(self, turn: Turn) -> str | None:
        return turn.error or None


class ListedTurnSerializer(LastTurnSerializer):
    answer = MaskedText(source="summary", allow_blank=True, help_text="Its first 300 characters.")


class TurnSerializer(LastTurnSerializer):
    prompt = MaskedText(allow_blank=True)
    cost_usd = serializers.SerializerMethodField(help_text="Null if a model has no price.")

    class Meta(LastTurnSerializer.Meta):
        fields = [*LastTurnSerializer.Meta.fields, "prompt", "cost_usd", "started_at"]

    def get_cost_usd(self, turn: Turn) -> float | None:
        costs: dict[int, float | None] = self.context["costs"]
        return costs[turn.pk]
