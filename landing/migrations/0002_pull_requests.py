import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("landing", "0001_queue"),
        ("worktrees", "0004_checks"),
    ]

    operations = [
        migrations.CreateModel(
            name="PullRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "address",
                    models.TextField(
                        blank=True, help_text="Of its repository. Empty until it is first read."
                    ),
                ),
                ("forge", models.CharField(blank=True, help_text="GitHub, Gitea or Forgejo.", max_length=32)),
                ("number", models.PositiveIntegerField()),
                ("url", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("author", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("closed", "Closed"), ("merged", "Merged")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("is_draft", models.BooleanField(default=False)),
                ("head_commit", models.CharField(blank=True, max_length=64)),
                ("head_branch", models.TextField(blank=True)),
                ("head_repository", models.TextField(blank=True)),
                ("base_branch", models.TextField(blank=True)),
                ("merge_commit", models.CharField(blank=True, max_length=64)),
                ("checks", models.JSONField(blank=True, default=list, help_text="Of `head_commit`.")),
                ("reviews", models.JSONField(blank=True, default=list)),
                ("remarks", models.JSONField(blank=True, default=list)),
                (
                    "sent",
                    models.JSONField(
                        blank=True, default=list, help_text="The keys of what the agent has been sent."
                    ),
                ),
                ("checks_state", models.CharField(blank=True, max_length=10)),
                ("review_state", models.CharField(blank=True, max_length=20)),
                (
                    "unsent",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="How many comments and failed checks the agent has not been sent.",
                    ),
                ),
                (
                    "checks_expected_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="After a push, the forge's CI takes a moment to report.",
                        null=True,
                    ),
                ),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why the forge could not be read, the last time."),
                ),
                ("changed_at", models.DateTimeField(auto_now_add=True)),
                ("read_at", models.DateTimeField(blank=True, null=True)),
                (
                    "due_at",
                    models.DateTimeField(
                        blank=True, help_text="Of the next read, if it is followed.", null=True
                    ),
                ),
                (
                    "worktree",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pull_request",
                        to="worktrees.worktree",
                    ),
                ),
            ],
            options={
                "db_table": "pull_requests",
            },
        ),
    ]
