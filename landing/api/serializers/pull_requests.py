"""A worktree's pull request, as the API takes and shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from landing.models import PullRequest
from landing.pull_requests import feedback, opening

MAX_KEYS = 10_000


def _enum(*values: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "enum": list(values), **more}


class PullRequestSerializer(serializers.ModelSerializer[PullRequest]):
    state = serializers.SerializerMethodField()
    checks_state = serializers.SerializerMethodField(help_text="Null if the forge reports no check.")
    review_state = serializers.SerializerMethodField(help_text="Null if nobody has given a verdict.")

    class Meta:
        model = PullRequest
        fields = [
            *("number", "url", "forge", "title", "author", "state", "is_draft", "head_commit", "base_branch"),
            *("merge_commit", "checks_state", "review_state", "unsent", "problem", "read_at"),
        ]
        read_only_fields = fields

    @extend_schema_field(_enum(*PullRequest.State.values))
    def get_state(self, pull: PullRequest) -> str:
        return pull.state

    @extend_schema_field(_enum("running", "passed", "failed", nullable=True))
    def get_checks_state(self, pull: PullRequest) -> str | None:
        return pull.checks_state or None

    @extend_schema_field(_enum("approved", "changes_requested", nullable=True))
    def get_review_state(self, pull: PullRequest) -> str | None:
        return pull.review_state or None


class SendableSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Names it for sending. It changes with the text.")
    is_sent = serializers.BooleanField()
    text = serializers.CharField()
    url = serializers.CharField()


class ForgeCheckSerializer(SendableSerializer):
    name = serializers.CharField()
    state = serializers.CharField(help_text="running, passed, failed or skipped.")


class ForgeCommentSerializer(SendableSerializer):
    author = serializers.CharField()
    path = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    written_at = serializers.CharField()


class ForgeReviewSerializer(serializers.Serializer[Any]):
    author = serializers.CharField()
    verdict = serializers.CharField(help_text="approved or changes_requested.")


class PullRequestDetailSerializer(PullRequestSerializer):
    checks = serializers.SerializerMethodField()
    reviews = ForgeReviewSerializer(many=True, read_only=True)
    comments = serializers.SerializerMethodField()

    class Meta(PullRequestSerializer.Meta):
        fields = [*PullRequestSerializer.Meta.fields, "checks", "reviews", "comments"]

    @extend_schema_field(ForgeCheckSerializer(many=True))
    def get_checks(self, pull: PullRequest) -> Any:
        return ForgeCheckSerializer(_keyed(pull, pull.checks), many=True).data

    @extend_schema_field(ForgeCommentSerializer(many=True))
    def get_comments(self, pull: PullRequest) -> Any:
        return ForgeCommentSerializer(_keyed(pull, pull.remarks), many=True).data


def _keyed(pull: PullRequest, stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
    sent = set(pull.sent)
    keys = map(feedback.key_of, stored)
    return [{**item, "key": key, "is_sent": key in sent} for item, key in zip(stored, keys, strict=True)]


class PullRequestDraftSerializer(serializers.Serializer[Any]):
    forge = serializers.CharField(allow_null=True, help_text="Null if no integration is for its remote.")
    link = serializers.CharField(allow_null=True, help_text="GitHub's or GitLab's own form, once pushed.")
    branch = serializers.CharField()
    commit = serializers.CharField()
    has_commits = serializers.BooleanField()
    title = serializers.CharField()
    body = serializers.CharField()


class PushToPullRequestSerializer(serializers.Serializer[Any]):
    commit = serializers.RegexField(
        r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})\Z",
        required=False,
        help_text="The commit that was seen. If the branch has moved on, nothing is pushed.",
    )


class OpenPullRequestSerializer(PushToPullRequestSerializer):
    title = serializers.RegexField(
        r"\A[^\r\n]+\Z", max_length=opening.MAX_TITLE, error_messages={"invalid": "Use one line."}
    )
    body = serializers.CharField(max_length=opening.MAX_BODY, required=False, allow_blank=True)


class SendFeedbackSerializer(serializers.Serializer[Any]):
    keys = serializers.ListField(
        child=serializers.CharField(max_length=100),
        required=False,
        allow_empty=False,
        max_length=MAX_KEYS,
        help_text="Of comments and failed checks. Without it, all that have not been sent.",
    )
