import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_give_up_worktrees"),
        ("worktrees", "0003_landed"),
    ]

    operations = [
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "worktree",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="comparison",
                        serialize=False,
                        to="worktrees.worktree",
                    ),
                ),
                (
                    "turn_ended_at",
                    models.DateTimeField(blank=True, help_text="It is read after each turn.", null=True),
                ),
                (
                    "looked_at",
                    models.DateTimeField(blank=True, help_text="When its files were last read.", null=True),
                ),
                ("compared_at", models.DateTimeField(blank=True, null=True)),
                ("problem", models.TextField(blank=True, help_text="Why the last comparison failed.")),
                ("head", models.CharField(blank=True, max_length=64)),
                (
                    "tree",
                    models.CharField(
                        blank=True, help_text="With the edits that are not committed.", max_length=64
                    ),
                ),
                (
                    "snapshot",
                    models.CharField(
                        blank=True, help_text="A commit of that tree, on the head.", max_length=64
                    ),
                ),
                (
                    "own_commit",
                    models.CharField(
                        blank=True, help_text="The last one that is its own work.", max_length=64
                    ),
                ),
                ("uncommitted", models.PositiveIntegerField(default=0)),
                (
                    "base_name",
                    models.TextField(blank=True, help_text="The name by which git knew the base's tip."),
                ),
                ("ahead", models.PositiveIntegerField(default=0)),
                ("behind", models.PositiveIntegerField(default=0)),
                ("files", models.PositiveIntegerField(default=0)),
                ("additions", models.PositiveIntegerField(default=0)),
                ("deletions", models.PositiveIntegerField(default=0)),
                ("conflicts", models.JSONField(default=list, help_text="Each has worktree_id and paths.")),
            ],
            options={
                "db_table": "worktree_comparisons",
            },
        ),
    ]
