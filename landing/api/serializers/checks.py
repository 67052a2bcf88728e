"""A worktree's check, as the API shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from review.checks import requests
from review.models import CheckState

Phase = CheckState.Phase
STATES: dict[str, str] = {
    Phase.WAITING: "running",
    Phase.RUNNING: "running",
    Phase.PASSED: "passed",
    Phase.FAILED: "failed",
    Phase.REFUSED: "failed",
}


class CheckSerializer(serializers.Serializer[CheckState]):
    state = serializers.SerializerMethodField()
    summary = serializers.CharField(help_text="How it ended, in a sentence.")
    output = serializers.SerializerMethodField(help_text="Its last 64 KB, masked. A list leaves it empty.")
    tree = serializers.CharField(help_text="The id of the git tree that the result holds for.")
    edited_scripts = serializers.ListField(
        child=serializers.CharField(), help_text="The check's own scripts that the worktree changes."
    )
    started_at = serializers.DateTimeField(allow_null=True, help_text="Null while it waits its turn.")
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field({"type": "string", "enum": ["running", "passed", "failed"]})
    def get_state(self, state: CheckState) -> str:
        return STATES[state.phase]

    def get_output(self, state: CheckState) -> str:
        return "" if self.context.get("is_listed") else output_of(state)


class CheckDetailsSerializer(serializers.Serializer[CheckState]):
    phase = serializers.SerializerMethodField()
    is_out_of_date = serializers.BooleanField(help_text="The files or the command have changed since.")
    summary = serializers.CharField()
    output = serializers.SerializerMethodField()
    tree = serializers.CharField()
    edited_scripts = serializers.ListField(child=serializers.CharField())
    command = serializers.CharField(source="worktree.project.check_command", help_text="The present one.")
    is_confined = serializers.BooleanField()
    started_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)
    is_sent = serializers.SerializerMethodField(help_text="This failure has gone to the agent.")
    rounds = serializers.IntegerField(help_text="How many failures in a row have gone back unasked.")
    max_rounds = serializers.IntegerField(source="worktree.project.check_rounds")

    @extend_schema_field({"type": "string", "enum": Phase.values})
    def get_phase(self, state: CheckState) -> str:
        return state.phase

    def get_output(self, state: CheckState) -> str:
        return output_of(state)

    def get_is_sent(self, state: CheckState) -> bool:
        return bool(state.sent_at and state.prompt_id)


def output_of(state: CheckState) -> str:
    return requests.output_so_far(state.worktree, state.job) if state.phase == Phase.RUNNING else state.output


def present(state: CheckState, *, is_listed: bool) -> dict[str, Any] | None:
    """The check of the worktree's present files, if they have one."""
    if state.phase == Phase.NONE or state.is_out_of_date:
        return None
    return CheckSerializer(state, context={"is_listed": is_listed}).data


class CheckQuery(serializers.Serializer[Any]):
    compare = serializers.BooleanField(default=True, help_text="False reads no files, and so runs no git.")
