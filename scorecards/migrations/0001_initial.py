import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0011_people"),
        ("personas", "0006_commander_tools"),
    ]

    operations = [
        migrations.CreateModel(
            name="Author",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_id", models.BigIntegerField(db_index=True)),
                ("claude_session_id", models.CharField(blank=True, db_index=True, max_length=36)),
                ("username", models.CharField(blank=True, help_text="The session's owner.", max_length=150)),
            ],
            options={
                "db_table": "session_authors",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="CheckRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("worktree_id", models.BigIntegerField(db_index=True)),
                ("started_at", models.DateTimeField()),
                ("passed", models.BooleanField()),
            ],
            options={
                "db_table": "check_records",
                "ordering": ["started_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="CommitRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("worktree_id", models.BigIntegerField(default=0)),
                ("commit", models.CharField(db_index=True, max_length=64)),
                ("at", models.BigIntegerField(help_text="Seconds since the epoch, by its machine's clock.")),
                (
                    "signature",
                    models.CharField(
                        blank=True,
                        db_index=True,
                        help_text="A hash of what a rebase keeps: author and date.",
                        max_length=32,
                    ),
                ),
                ("committed_by", models.CharField(blank=True, max_length=150)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scorecards.author",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
            ],
            options={
                "db_table": "commit_records",
                "ordering": ["at", "id"],
            },
        ),
        migrations.CreateModel(
            name="LandedWork",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("worktree_id", models.BigIntegerField()),
                ("commit", models.CharField(max_length=64)),
                (
                    "within",
                    models.CharField(
                        blank=True, help_text="A commit of the base that has the work.", max_length=64
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "is_read",
                    models.BooleanField(
                        db_index=True, default=False, help_text="Its commits have been recorded."
                    ),
                ),
            ],
            options={
                "db_table": "landed_work",
                "ordering": ["at", "id"],
                "constraints": [
                    models.UniqueConstraint(fields=("worktree_id", "commit"), name="landed_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="SessionRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "session_id",
                    models.BigIntegerField(help_text="The first. Another may resume its conversation."),
                ),
                ("persona_slug", models.CharField(blank=True, max_length=64)),
                ("persona_name", models.CharField(blank=True, max_length=100)),
                ("prompt_version", models.PositiveIntegerField(default=0)),
                ("project_id", models.BigIntegerField(db_index=True)),
                ("worktree_id", models.BigIntegerField(db_index=True, default=0)),
                (
                    "parents_worktree_id",
                    models.BigIntegerField(
                        blank=True,
                        help_text="Of a child in a worktree of its own: where its work goes back to.",
                        null=True,
                    ),
                ),
                (
                    "has_joined",
                    models.BooleanField(default=False, help_text="Another session began this work."),
                ),
                (
                    "is_reviewer",
                    models.BooleanField(default=False, help_text="It was there to give a verdict."),
                ),
                (
                    "is_partial",
                    models.BooleanField(default=False, help_text="It is older than the record of events."),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "persona",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="personas.persona",
                    ),
                ),
            ],
            options={
                "db_table": "session_records",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SessionEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("review", "Review"),
                            ("message", "Message"),
                            ("interruption", "Interruption"),
                            ("answer", "Answer"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="scorecards.sessionrecord",
                    ),
                ),
            ],
            options={
                "db_table": "session_events",
            },
        ),
        migrations.AddField(
            model_name="author",
            name="record",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="authors",
                to="scorecards.sessionrecord",
            ),
        ),
        migrations.CreateModel(
            name="TurnRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When it was stored."),
                ),
                ("started", models.FloatField(help_text="Seconds since the epoch.")),
                ("ended", models.FloatField()),
                ("model", models.CharField(blank=True, help_text="Empty if none answered.", max_length=200)),
                (
                    "has_task",
                    models.BooleanField(
                        default=False, help_text="It was asked for more than to take up its role."
                    ),
                ),
                ("host_id", models.BigIntegerField(blank=True, null=True)),
                ("folder", models.TextField(blank=True)),
                ("start_offset", models.BigIntegerField(default=0)),
                ("is_read", models.BooleanField(db_index=True, default=False)),
                (
                    "has_changed",
                    models.BooleanField(default=False, help_text="It edited a file, or made a commit."),
                ),
                (
                    "last_command",
                    models.FloatField(
                        blank=True,
                        help_text="When it last began something that can write files unseen.",
                        null=True,
                    ),
                ),
                (
                    "commit_spans",
                    models.JSONField(
                        blank=True, default=list, help_text="When its commands that commit ran."
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="scorecards.author",
                    ),
                ),
            ],
            options={
                "db_table": "turn_records",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="WrittenLines",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.FloatField()),
                ("file", models.CharField(db_index=True, help_text="A hash of its path.", max_length=32)),
                ("renamed_from", models.CharField(blank=True, max_length=32)),
                (
                    "marks",
                    models.TextField(
                        blank=True, help_text="Those of common.line_marks, with spaces between."
                    ),
                ),
                (
                    "commit",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="scorecards.commitrecord",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="scorecards.turnrecord",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "written lines",
                "db_table": "written_lines",
                "ordering": ["at", "id"],
            },
        ),
        migrations.AddConstraint(
            model_name="commitrecord",
            constraint=models.UniqueConstraint(
                fields=("project", "worktree_id", "commit"), name="one_record_a_commit"
            ),
        ),
        migrations.AddConstraint(
            model_name="sessionrecord",
            constraint=models.UniqueConstraint(
                fields=("session_id", "persona_slug", "prompt_version", "worktree_id"),
                name="one_record_of_a_session",
            ),
        ),
        migrations.AddConstraint(
            model_name="author",
            constraint=models.UniqueConstraint(
                fields=("record", "session_id", "claude_session_id"), name="one_author"
            ),
        ),
    ]
