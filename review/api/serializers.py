"""The bodies of the review routes."""

from typing import Any

from rest_framework import serializers

from claude_code.launching.launch import PERMISSION_MODES
from node.git.data import MAX_FILES
from personas.api.serializers import PersonaField
from review.comments import MAX_COMMENTS
from sessions_app.api.serializers.sessions import TextOrNull
from usage.api.serializers import UsageTotalsSerializer


class RemovalQuery(serializers.Serializer[Any]):
    confirm = serializers.CharField(default="", help_text="From the 409 that named the work at risk.")


class UncommittedSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    status = serializers.CharField(help_text="`added`, `modified` or `deleted`.")
    fingerprint = serializers.CharField(help_text="For a commit's `seen`.")
    is_earlier = serializers.BooleanField(help_text="It was changed before the launch, and not since.")
    has_earlier_changes = serializers.BooleanField(help_text="It had uncommitted changes at the launch.")
    warning = serializers.CharField(allow_null=True, help_text="Why it is left out unless it is named.")


class LeftBranchSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    commit_count = serializers.IntegerField(help_text="Its commits that the present branch lacks.")


class CheckoutSerializer(serializers.Serializer[Any]):
    branch = serializers.CharField(allow_null=True)
    head = serializers.CharField()
    remote = serializers.CharField(allow_null=True, help_text="Where a push goes.")
    uncommitted = UncommittedSerializer(many=True)
    uncommitted_count = serializers.IntegerField()
    unpushed_count = serializers.IntegerField()
    replaced_count = serializers.IntegerField(help_text="The remote's commits that a push would replace.")
    base_branch = serializers.CharField(allow_null=True, help_text="Null if the diff starts at the launch.")
    left_branches = LeftBranchSerializer(many=True, help_text="Those that the agent has switched away from.")
    pull_request_url = serializers.CharField(allow_null=True, help_text="Once it is on GitHub or GitLab.")
    withheld = serializers.ListField(
        child=serializers.CharField(),
        help_text="The hooks and filters that a commit leaves out, since the work is sandboxed or a fork's.",
    )


class CommittedSerializer(CheckoutSerializer):
    warnings = serializers.ListField(child=serializers.CharField())


class CommitSerializer(serializers.Serializer[Any]):
    message = serializers.CharField(max_length=20_000)
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        max_length=MAX_FILES,
        help_text="By default, whatever has changed since launch.",
    )
    seen = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Each path's `fingerprint`. The commit is refused if it would hold anything else.",
    )
    hooks_may_change = serializers.BooleanField(
        default=False, help_text="With `seen`: accept what the repository's hooks add or rewrite."
    )
    run_withheld = serializers.BooleanField(
        default=False, help_text="Run the checkout's `withheld` hooks and filters, outside any sandbox."
    )


class PushSerializer(serializers.Serializer[Any]):
    head = serializers.CharField(default="", help_text="The commit that was seen. Any other is refused.")


class LineCommentSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(trim_whitespace=False, max_length=4096)
    line = serializers.IntegerField(min_value=1, max_value=2**31)
    removed = serializers.BooleanField(
        default=False, help_text="The line's number is from before the change."
    )
    code = serializers.CharField(default="", allow_blank=True, help_text="The line, quoted in the prompt.")
    text = serializers.CharField(max_length=20_000)


class NoteSerializer(serializers.Serializer[Any]):
    note = serializers.CharField(default="", allow_blank=True, max_length=20_000)


class ReviewSerializer(NoteSerializer):
    comments = serializers.ListField(child=LineCommentSerializer(), min_length=1, max_length=MAX_COMMENTS)


class HandOffSerializer(serializers.Serializer[Any]):
    persona_id = PersonaField(source="persona")
    task = TextOrNull(required=False)
    permission_mode = serializers.ChoiceField(PERMISSION_MODES, required=False, allow_null=True)
    dangerous = serializers.BooleanField(required=False, allow_null=True)
    sandbox = serializers.BooleanField(required=False, allow_null=True)


class PassedTurnSerializer(serializers.Serializer[Any]):
    turn_id = serializers.IntegerField(allow_null=True, help_text="Null if this session did not record it.")
    outcome = serializers.CharField(
        allow_null=True, help_text="`done`, `failed` or `interrupted`. Null until a turn has ended."
    )
    prompt = serializers.CharField(allow_blank=True)
    answer = serializers.CharField(allow_blank=True)
    error = serializers.CharField(allow_blank=True)


class ReplySerializer(serializers.Serializer[Any]):
    turn = PassedTurnSerializer()
    problem = serializers.CharField(allow_blank=True, help_text="Why it cannot be sent, if it cannot.")
    sent_at = serializers.DateTimeField(allow_null=True, help_text="When this answer was sent before.")


class SendBackSerializer(NoteSerializer):
    turn_id = serializers.IntegerField(
        required=False, allow_null=True, help_text="The turn that was seen. Any other is refused."
    )


class ChainLinkSerializer(serializers.Serializer[Any]):
    session_id = serializers.IntegerField(source="session.pk")
    title = serializers.CharField(source="session.title")
    sender_id = serializers.IntegerField(source="hand_off.sender_id", allow_null=True)
    sent_back_at = serializers.DateTimeField(source="hand_off.sent_back_at", allow_null=True)
    totals = UsageTotalsSerializer()


class ChainSerializer(serializers.Serializer[Any]):
    links = ChainLinkSerializer(many=True, help_text="Oldest first.")
    totals = UsageTotalsSerializer(help_text="With those of sessions that have been deleted.")


class TileFactsSerializer(serializers.Serializer[Any]):
    session_id = serializers.IntegerField()
    branch = serializers.CharField(allow_null=True, help_text="Null if it is on none, and for a viewer.")
    totals = UsageTotalsSerializer()
    turn_id = serializers.IntegerField(allow_null=True, help_text="Its last turn.")
    answer = serializers.CharField(allow_blank=True, help_text="That turn's first 1,500 characters, masked.")


class WallSerializer(serializers.Serializer[Any]):
    results = TileFactsSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Always null.")
