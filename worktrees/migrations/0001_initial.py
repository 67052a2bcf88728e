from django.db import migrations, models

WORKTREE = migrations.CreateModel(
    name="Worktree",
    fields=[
        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
        ("name", models.CharField(help_text="Of its folder.", max_length=100, unique=True)),
        (
            "parent",
            models.TextField(
                blank=True,
                db_default="",
                help_text="The folder that holds it. Empty for worktrees/ in the home.",
            ),
        ),
        ("branch", models.CharField(max_length=200)),
        ("subfolder", models.TextField(blank=True, help_text="Where the project is within its repository.")),
        ("base_commit", models.CharField(max_length=64)),
        ("base_branch", models.TextField(blank=True)),
        (
            "last_commit",
            models.CharField(blank=True, help_text="Its HEAD when it was removed.", max_length=64),
        ),
        ("is_set_up", models.BooleanField(default=False)),
        (
            "set_up_stamps",
            models.TextField(
                default="{}",
                help_text="JSON: the ignored files that the set-up command made, as it left them.",
            ),
        ),
        ("created_at", models.DateTimeField(auto_now_add=True)),
        ("removed_at", models.DateTimeField(blank=True, null=True)),
        ("project", models.ForeignKey(on_delete=models.CASCADE, related_name="worktrees", to="core.project")),
    ],
    options={"db_table": "worktrees", "ordering": ["-id"]},
)


class Migration(migrations.Migration):
    """Takes over a table that the migrations of `review` have made."""

    dependencies = [("review", "0005_give_up_worktrees")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[WORKTREE])]
