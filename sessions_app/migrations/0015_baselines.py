import uuid

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

BASELINE = migrations.CreateModel(
    name="Baseline",
    fields=[
        (
            "session",
            models.OneToOneField(
                on_delete=models.CASCADE,
                primary_key=True,
                related_name="baseline",
                serialize=False,
                to="sessions_app.session",
            ),
        ),
        (
            "worktree",
            models.ForeignKey(
                blank=True,
                null=True,
                on_delete=models.CASCADE,
                related_name="baselines",
                to="worktrees.worktree",
            ),
        ),
        ("folder", models.TextField()),
        ("commit", models.CharField(blank=True, help_text="Empty if there was none yet.", max_length=64)),
        (
            "tree",
            models.CharField(
                blank=True, help_text="With the changes that were not committed.", max_length=64
            ),
        ),
        ("stamps", models.TextField(default="{}", help_text="JSON: the size and time of those files.")),
        ("store_id", models.UUIDField(default=uuid.uuid4)),
    ],
    options={"db_table": "session_baselines"},
)


def mark_handed_over(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    receivers = apps.get_model("review", "HandOff").objects.values("pk")
    apps.get_model("sessions_app", "Baseline").objects.filter(pk__in=receivers).update(is_handed_over=True)


class Migration(migrations.Migration):
    """Takes over a table that the migrations of `review` have made."""

    dependencies = [("sessions_app", "0014_launch_choices"), ("worktrees", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[BASELINE]),
        migrations.AddField(
            "baseline",
            "is_handed_over",
            models.BooleanField(default=False, help_text="Another session began this work."),
        ),
        migrations.RunPython(mark_handed_over, migrations.RunPython.noop),
    ]
