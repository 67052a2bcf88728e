"""The bodies of the routes that show a session's changes."""

from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers

from core.api.conventions import id_filter
from node.git.data import Commit, FileDiff

LAST_SECOND = int(datetime(9999, 1, 1, tzinfo=UTC).timestamp())  # a commit may claim any date


class FileDiffSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="From the top of the repository.")
    old_path = serializers.CharField(allow_null=True, help_text="If it was renamed.")
    status = serializers.CharField(help_text="`added`, `modified`, `deleted` or `renamed`.")
    additions = serializers.IntegerField()
    deletions = serializers.IntegerField()
    patch = serializers.CharField(allow_blank=True, help_text="As `git diff` prints it.")
    summary = serializers.CharField(allow_null=True, help_text="Why there is no patch, if there is none.")
    fingerprint = serializers.CharField(help_text="Of this change, whatever its line numbers.")
    viewed = serializers.SerializerMethodField(help_text="You have marked this very change.")

    def get_viewed(self, file: FileDiff) -> bool:
        return file.fingerprint in self.context["viewed"]


class DiffSerializer(serializers.Serializer[Any]):
    results = FileDiffSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    base = serializers.CharField(allow_blank=True, help_text="The commit that the diff starts from.")
    omitted = serializers.IntegerField(help_text="How many more files have changed than are listed.")


class DiffSizeSerializer(serializers.Serializer[Any]):
    files = serializers.IntegerField()
    additions = serializers.IntegerField(help_text="In the files that the diff lists.")
    deletions = serializers.IntegerField()


class DiffQuery(serializers.Serializer[Any]):
    uncommitted = serializers.BooleanField(default=False, help_text="Only what differs from HEAD.")
    commit = serializers.RegexField(r"^[0-9a-f]{4,64}$", required=False, help_text="Only this commit.")
    since = id_filter(help_text="Only what has changed since this look of yours.")

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if asked["uncommitted"] + ("commit" in asked) + ("since" in asked) > 1:
            raise serializers.ValidationError("Give only one of uncommitted, commit and since.")
        return asked


class BranchCommitSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    subject = serializers.CharField(allow_blank=True)
    author = serializers.CharField(allow_blank=True)
    committed_at = serializers.SerializerMethodField()
    is_merge = serializers.BooleanField()
    session_ids = serializers.ListField(child=serializers.IntegerField(), help_text="From its trailers.")

    def get_committed_at(self, commit: Commit) -> datetime:
        return datetime.fromtimestamp(min(commit.committed_at, LAST_SECOND), UTC)


class BranchCommitsSerializer(serializers.Serializer[Any]):
    results = BranchCommitSerializer(many=True, help_text="Newest first.")
    next = serializers.CharField(allow_null=True, help_text="Always null.")
    omitted = serializers.IntegerField(help_text="How many older ones there are.")


class ViewedSerializer(serializers.Serializer[Any]):
    fingerprint = serializers.RegexField(r"^[0-9a-f]{32}$", help_text="From the diff.")
    viewed = serializers.BooleanField(default=True)


class NewLookSerializer(serializers.Serializer[Any]):
    replaces = id_filter(help_text="A look of yours that is no longer needed.")


class DiffLookSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    looked_at = serializers.DateTimeField()


class DiffVisitSerializer(serializers.Serializer[Any]):
    look = DiffLookSerializer()
    previous = DiffLookSerializer(allow_null=True)
