"""Entries of the landing queue, as the API takes and shows them."""

from typing import Any

from rest_framework import serializers

from core.api.conventions import id_filter
from landing.models import Landing
from landing.queue.services import MAX_MESSAGE_CHARS
from review.checks import requests

COMMIT = r"\A[0-9a-fA-F]{7,64}\Z"
NO_COMMIT = {"invalid": "Give a commit's id, of 7 to 64 hexadecimal digits."}


class LandSerializer(serializers.Serializer[Any]):
    message = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_MESSAGE_CHARS, help_text="A rebase needs none."
    )
    commit = serializers.RegexField(
        COMMIT, required=False, error_messages=NO_COMMIT, help_text="The one that was seen."
    )
    method = serializers.ChoiceField(Landing.Method.choices, default=Landing.Method.SQUASH)


class LandingProposalSerializer(serializers.Serializer[Any]):
    commit = serializers.CharField(source="offer.commit")
    remote = serializers.CharField(
        source="offer.remote", allow_null=True, help_text="Null if the local branch would move."
    )
    messages = serializers.ListField(
        source="offer.messages", child=serializers.CharField(), help_text="Of its first 200 commits."
    )
    commit_count = serializers.IntegerField(source="offer.commit_count")
    uncommitted = serializers.ListField(source="offer.uncommitted", child=serializers.CharField())
    uncommitted_count = serializers.IntegerField(source="offer.uncommitted_count")
    edited_scripts = serializers.ListField(
        child=serializers.CharField(), help_text="The check's own scripts that the commit changes."
    )
    message = serializers.CharField(help_text="A suggestion.")
    method = serializers.ChoiceField(Landing.Method.choices, help_text="The one that was used last.")
    is_through_forge = serializers.BooleanField(help_text="Its pull request would be merged.")
    check_command = serializers.CharField()


class LandingSummarySerializer(serializers.ModelSerializer[Landing]):
    cause = serializers.CharField(help_text="If it is blocked: conflict, check, refused or other.")
    paths = serializers.ListField(child=serializers.CharField(), help_text="The files that conflict.")
    can_go_back = serializers.BooleanField(help_text="It is blocked by something that its agent can fix.")

    class Meta:
        model = Landing
        fields = [
            *("id", "worktree_id", "session_id", "requested_by", "commit", "method", "state"),
            *("onto", "result", "cause", "detail", "paths", "can_go_back", "is_through_forge"),
            *("created_at", "ended_at", "sent_back_at"),
        ]
        read_only_fields = fields


class LandingSerializer(LandingSummarySerializer):
    base = serializers.CharField(source="worktree.base_branch")
    output = serializers.SerializerMethodField(help_text="Of the check, live while it runs, or of git.")
    commits = serializers.SerializerMethodField(help_text="The commits that it added to the base.")

    class Meta(LandingSummarySerializer.Meta):
        fields = [*LandingSummarySerializer.Meta.fields, "base", "message", "output", "commits"]
        read_only_fields = fields

    def get_output(self, entry: Landing) -> str:
        is_live = entry.state == Landing.State.CHECKING
        return (requests.output_so_far(entry.worktree, entry.job.hex) if is_live else "") or entry.output

    def get_commits(self, entry: Landing) -> list[str]:
        return [made.commit for made in entry.commits.all()]


class LandingQuery(serializers.Serializer[Any]):
    worktree_id = id_filter()
    made = serializers.RegexField(
        COMMIT, required=False, error_messages=NO_COMMIT, help_text="A commit of the base that it added."
    )
