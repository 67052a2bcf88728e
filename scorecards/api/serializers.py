"""What the routes of scorecards and blame take and give."""

from typing import Any

from rest_framework import serializers

from core.api.conventions import id_filter
from scorecards.blame.findings import Basis
from scorecards.figures import ENOUGH

MAX_PATH = 4096
MAX_LINE = 2**31 - 1


class RateSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    of = serializers.IntegerField()
    share = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of Wilson's 95% interval.")
    high = serializers.FloatField(allow_null=True)
    too_few = serializers.BooleanField(help_text=f"Fewer than {ENOUGH} are behind it.")


class AverageSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField(allow_null=True)
    of = serializers.IntegerField()
    too_few = serializers.BooleanField()


class ScorecardRowSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    model = serializers.CharField(help_text="Several are joined by ` + `. Empty if none answered.")
    sessions = serializers.IntegerField()
    landed = serializers.IntegerField()
    open = serializers.IntegerField(help_text="They have not landed, and their worktrees are still there.")
    landed_changes = serializers.IntegerField(help_text="The worktrees that landed.")
    landed_rate = RateSerializer()
    first_check_rate = RateSerializer()
    review_rounds = AverageSerializer(help_text="The mean.")
    step_ins = AverageSerializer(help_text="The mean.")
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null if a model has no price.")
    cost_per_landed_usd = AverageSerializer()
    unpriced_models = serializers.ListField(child=serializers.CharField())
    working_s = AverageSerializer(help_text="The median.")
    seconds_to_land = AverageSerializer(help_text="The median.")


class ScorecardSerializer(serializers.Serializer[Any]):
    results = ScorecardRowSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    note = serializers.CharField()


class LineQuerySerializer(serializers.Serializer[Any]):
    path = serializers.CharField(max_length=MAX_PATH, trim_whitespace=False)
    line = serializers.IntegerField(min_value=1, max_value=MAX_LINE)
    commit = serializers.RegexField(r"\A[0-9a-f]{4,64}\Z", default="", help_text="The file as it was there.")


class FileLineQuery(LineQuerySerializer):
    project_id = id_filter(help_text="With it, `path` may start at the top of its repository.")
    repository = serializers.CharField(max_length=MAX_PATH, default="", help_text="The file's main checkout.")
    local = serializers.BooleanField(default=False, help_text="The path is on the server's own machine.")


class DiffLineQuery(LineQuerySerializer):
    start = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="How the line begins. Any other is a 409."
    )


class CommitQuery(serializers.Serializer[Any]):
    hash = serializers.RegexField(r"\A[0-9a-fA-F]{7,64}\Z", help_text="A commit's id, or its start.")


class CreditSerializer(serializers.Serializer[Any]):
    session_id = serializers.IntegerField(allow_null=True)
    session_title = serializers.CharField(allow_null=True, help_text="Null once the session is deleted.")
    claude_session_id = serializers.CharField(allow_null=True, help_text="Null once it is purged or gone.")
    persona_id = serializers.CharField(allow_null=True)
    persona_name = serializers.CharField(allow_null=True)
    prompt_version = serializers.IntegerField(allow_null=True)
    user = serializers.CharField(allow_null=True, help_text="The session's owner.")


class LineBlameSerializer(CreditSerializer):
    commit = serializers.CharField(allow_null=True)
    subject = serializers.CharField(allow_null=True)
    git_author = serializers.CharField(allow_null=True)
    basis = serializers.ChoiceField([basis.value for basis in Basis])
    detail = serializers.CharField()
    candidates = CreditSerializer(many=True, help_text="If no session is named, those that worked there.")


class CommitBlameSerializer(serializers.Serializer[Any]):
    commit = serializers.CharField()
    subject = serializers.CharField()
    git_author = serializers.CharField()
    project_name = serializers.CharField()
    detail = serializers.CharField(help_text="Empty if its sessions wrote all of it.")
    sessions = CreditSerializer(many=True)


class CommitSearchSerializer(serializers.Serializer[Any]):
    results = CommitBlameSerializer(many=True)
    unreachable = serializers.ListField(child=serializers.CharField(), help_text="Projects on offline hosts.")
