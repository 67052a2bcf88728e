import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0006_comparisons"),
        ("sessions_app", "0015_baselines"),
        ("worktrees", "0005_first_branch"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DiffLook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("looked_at", models.DateTimeField(auto_now_add=True)),
                ("merge_base", models.CharField(blank=True, max_length=64)),
                ("commit", models.CharField(max_length=64)),
                (
                    "tree",
                    models.CharField(
                        blank=True, help_text="With the changes that were not committed.", max_length=64
                    ),
                ),
                (
                    "stamps",
                    models.TextField(default="{}", help_text="JSON: the size and time of those files."),
                ),
                ("store_id", models.UUIDField(default=uuid.uuid4)),
                (
                    "session",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "worktree",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="worktrees.worktree",
                    ),
                ),
            ],
            options={
                "db_table": "diff_looks",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="ViewedMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=32)),
                (
                    "session",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "worktree",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="worktrees.worktree",
                    ),
                ),
            ],
            options={
                "db_table": "diff_viewed_marks",
                "ordering": ["-id"],
            },
        ),
    ]
