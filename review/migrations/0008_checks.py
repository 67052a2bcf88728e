import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def note_sandboxes(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    worktrees = apps.get_model("worktrees", "Worktree").objects
    worktrees.filter(baselines__session__launches__sandbox=True).update(had_sandbox=True)


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0007_readings"),
        ("sessions_app", "0015_baselines"),
        ("worktrees", "0004_checks"),
    ]

    operations = [
        migrations.CreateModel(
            name="CheckState",
            fields=[
                (
                    "worktree",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="check_state",
                        serialize=False,
                        to="worktrees.worktree",
                    ),
                ),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("refused", "Refused"),
                        ],
                        db_index=True,
                        default="none",
                        max_length=16,
                    ),
                ),
                ("job", models.CharField(blank=True, help_text="Names this run to the node.", max_length=32)),
                ("asked_at", models.DateTimeField(blank=True, null=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("command", models.TextField(blank=True)),
                ("is_confined", models.BooleanField(default=False)),
                (
                    "tree",
                    models.CharField(
                        blank=True, help_text="Empty if the files changed while it ran.", max_length=64
                    ),
                ),
                ("summary", models.TextField(blank=True)),
                ("output", models.TextField(blank=True, help_text="Its end, masked.")),
                ("seen_at", models.DateTimeField(blank=True, null=True)),
                ("seen_tree", models.CharField(blank=True, max_length=64)),
                ("edited_scripts", models.JSONField(blank=True, default=list)),
                (
                    "turn_tree",
                    models.CharField(blank=True, help_text="The files after the last turn.", max_length=64),
                ),
                (
                    "rounds",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Failures in a row that went back unasked."
                    ),
                ),
                (
                    "sent_at",
                    models.DateTimeField(
                        blank=True, help_text="When this result went to the agent.", null=True
                    ),
                ),
                (
                    "due_turn",
                    models.ForeignKey(
                        blank=True,
                        help_text="One not yet looked at.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.turn",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        blank=True,
                        help_text="The last failure.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.queuedprompt",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        blank=True,
                        help_text="The one that it follows.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.turn",
                    ),
                ),
            ],
            options={
                "db_table": "worktree_checks",
            },
        ),
        migrations.RunPython(note_sandboxes, migrations.RunPython.noop),
    ]
