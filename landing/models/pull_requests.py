"""A worktree's pull request."""

from django.db import models

from worktrees.models import Worktree


class PullRequest(models.Model):
    """What a forge last said of a worktree's pull request. A later one takes its place."""

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"

    LISTS = ("checks", "reviews", "remarks", "sent")  # too long for a list of worktrees to load

    worktree = models.OneToOneField(Worktree, models.CASCADE, related_name="pull_request")
    address = models.TextField(blank=True, help_text="Of its repository. Empty until it is first read.")
    forge = models.CharField(max_length=32, blank=True, help_text="GitHub, Gitea or Forgejo.")
    number = models.PositiveIntegerField()
    url = models.TextField(blank=True)
    title = models.TextField(blank=True)
    author = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    is_draft = models.BooleanField(default=False)
    head_commit = models.CharField(max_length=64, blank=True)
    head_branch = models.TextField(blank=True)
    head_repository = models.TextField(blank=True)
    base_branch = models.TextField(blank=True)
    merge_commit = models.CharField(max_length=64, blank=True)

    checks = models.JSONField(default=list, blank=True, help_text="Of `head_commit`.")
    reviews = models.JSONField(default=list, blank=True)
    remarks = models.JSONField(default=list, blank=True)
    sent = models.JSONField(default=list, blank=True, help_text="The keys of what the agent has been sent.")
    checks_state = models.CharField(max_length=10, blank=True)
    review_state = models.CharField(max_length=20, blank=True)
    unsent = models.PositiveIntegerField(
        default=0, help_text="How many comments and failed checks the agent has not been sent."
    )
    checks_expected_until = models.DateTimeField(
        null=True, blank=True, help_text="After a push, the forge's CI takes a moment to report."
    )

    problem = models.TextField(blank=True, help_text="Why the forge could not be read, the last time.")
    changed_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True, help_text="Of the next read, if it is followed.")

    class Meta:
        db_table = "pull_requests"

    def __str__(self) -> str:
        return f"#{self.number}"
