"""A worktree, as the API shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from landing import listing
from landing.api.serializers import checks
from landing.api.serializers.pull_requests import PullRequestSerializer
from landing.api.serializers.queue import LandingSummarySerializer
from landing.queue import entries
from review import authors
from review.models import CheckState, Comparison
from worktrees.models import Worktree


class WorktreeConflictSerializer(serializers.Serializer[Any]):
    worktree_id = serializers.IntegerField(allow_null=True, help_text="Null is the base.")
    paths = serializers.ListField(child=serializers.CharField(), help_text="The first 200.")


class Compared:
    """A field of the worktree's last comparison."""

    field_name: str | None

    def get_attribute(self, worktree: Any) -> Any:
        return getattr(Comparison.of(worktree), self.field_name or "")


class ComparedCount(Compared, serializers.IntegerField):
    pass


class ComparedText(Compared, serializers.CharField):
    pass


class ComparedTime(Compared, serializers.DateTimeField):
    pass


class WorktreeSerializer(serializers.ModelSerializer[Worktree]):
    path = serializers.CharField()
    base = serializers.CharField(source="base_branch", help_text="The branch that it lands on.")
    pool_id = serializers.IntegerField(source="pool_host.pool_id", allow_null=True)
    state = serializers.SerializerMethodField()
    title = serializers.SerializerMethodField(help_text="Its author's title, or else its branch.")
    author_id = serializers.SerializerMethodField(help_text="The session that is asked to fix things.")
    session_ids = serializers.SerializerMethodField()
    landing = serializers.SerializerMethodField(help_text="Its last entry in the landing queue.")
    pull_request = PullRequestSerializer(read_only=True, allow_null=True)

    compared_at = ComparedTime(allow_null=True, help_text="The fields from here on are as of then.")
    problem = ComparedText(help_text="Why the last comparison failed, if it did.")
    head = ComparedText()
    ahead = ComparedCount(help_text="Its commits that the base lacks.")
    behind = ComparedCount(help_text="The base's commits that it lacks.")
    uncommitted = ComparedCount(help_text="How many files differ from its head.")
    files = ComparedCount(help_text="How many files differ from the merge base.")
    additions = ComparedCount()
    deletions = ComparedCount()
    conflicts = serializers.SerializerMethodField()
    check = serializers.SerializerMethodField(help_text="Null if its present files have no check.")

    class Meta:
        model = Worktree
        fields = [
            *("id", "project_id", "path", "branch", "base", "base_commit", "is_set_up", "state"),
            *("title", "author_id", "session_ids", "landing", "created_at", "landed_at", "removed_at"),
            *("pull_request", "pool_id"),
            *("compared_at", "problem", "head", "ahead", "behind", "uncommitted"),
            *("files", "additions", "deletions", "conflicts", "check"),
        ]
        read_only_fields = fields

    @extend_schema_field({"type": "string", "enum": listing.STATES})
    def get_state(self, worktree: Worktree) -> str:
        return listing.state_of(worktree)

    @extend_schema_field(LandingSummarySerializer(allow_null=True))
    def get_landing(self, worktree: Worktree) -> dict[str, Any] | None:
        entry = entries.latest(worktree)
        return LandingSummarySerializer(entry).data if entry else None

    def get_title(self, worktree: Worktree) -> str:
        author = authors.among(worktree.baselines.all())
        return (author and author.title) or worktree.branch

    def get_author_id(self, worktree: Worktree) -> int | None:
        author = authors.among(worktree.baselines.all())
        return author.pk if author else None

    def get_session_ids(self, worktree: Worktree) -> list[int]:
        return sorted(baseline.session_id for baseline in worktree.baselines.all())

    @extend_schema_field(checks.CheckSerializer(allow_null=True))
    def get_check(self, worktree: Worktree) -> dict[str, Any] | None:
        if worktree.removed_at:
            return None
        return checks.present(CheckState.of(worktree), is_listed=self.parent is not None)

    @extend_schema_field(WorktreeConflictSerializer(many=True))
    def get_conflicts(self, worktree: Worktree) -> list[dict[str, Any]]:
        return [] if worktree.landed_at or worktree.removed_at else Comparison.of(worktree).conflicts


class WorktreeQuery(serializers.Serializer[Any]):
    compare = serializers.BooleanField(default=True, help_text="False gives the last one, and runs no git.")
