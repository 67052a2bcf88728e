"""The fields that say where a worktree starts."""

from typing import Any

from rest_framework import serializers

LARGEST_NUMBER = 2**31 - 1


def _name(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_null=True, allow_blank=True, max_length=200, help_text=help_text
    )


class StartFieldsSerializer(serializers.Serializer[Any]):
    worktree = serializers.BooleanField(
        required=False, allow_null=True, help_text="Work in a git worktree and on a branch of its own."
    )
    base = _name("The branch, tag or commit that the worktree starts from. By default, the project's branch.")
    branch = _name("The worktree's branch. It is made, unless the repository or its remote has it.")
    pull_request = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=LARGEST_NUMBER,
        help_text="The number of the pull request to check out.",
    )
    pool_id = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=LARGEST_NUMBER,
        help_text="The pool that makes a host for the worktree.",
    )
    confirm = _name("For a pull request from a fork, the whole id of the commit that a person has read.")


class BranchSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    is_checked_out = serializers.BooleanField()


class BranchesSerializer(serializers.Serializer[Any]):
    current = serializers.CharField(allow_blank=True, help_text="The default base. Empty on no branch.")
    branches = BranchSerializer(many=True)


class FoundPullRequestSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="head.number")
    commit = serializers.CharField(source="head.commit")
    is_from_fork = serializers.BooleanField(source="head.is_from_fork")
    branch = serializers.CharField(source="head.branch", allow_blank=True)
    base = serializers.CharField(allow_blank=True, help_text="This and the rest need a forge integration.")
    title = serializers.CharField(allow_blank=True)
    author = serializers.CharField(allow_blank=True)
    url = serializers.CharField(allow_blank=True)
    state = serializers.CharField(allow_blank=True)


class ShellSerializer(serializers.Serializer[Any]):
    session_id = serializers.IntegerField()
    ports = serializers.ListField(child=serializers.IntegerField(), help_text="The worktree's own.")
