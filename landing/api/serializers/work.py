"""The bodies of the route that cleans up."""

from typing import Any

from rest_framework import serializers

from core.api.conventions import LARGEST_ID

MAX_AT_ONCE = 500


class CleanUpSerializer(serializers.Serializer[Any]):
    worktree_ids = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        required=False,
        max_length=MAX_AT_ONCE,
        help_text="By default, all that have landed.",
    )
    confirm = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="By a worktree's id, the `confirm` of the result that named its unsaved files.",
    )


class CleanedSerializer(serializers.Serializer[Any]):
    worktree_id = serializers.IntegerField()
    removed = serializers.BooleanField()
    code = serializers.CharField(
        allow_blank=True, help_text="`NOT_LANDED`, `IN_USE`, `UNSAVED_WORK` or other."
    )
    message = serializers.CharField(allow_blank=True)
    details = serializers.DictField(help_text="What the refusal of a single removal would add.")


class CleanedListSerializer(serializers.Serializer[Any]):
    results = CleanedSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Always null.")
