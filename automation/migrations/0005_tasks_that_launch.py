import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_outcomes(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """A run that began before the upgrade ends as its script expects."""
    apps.get_model("automation", "Run").objects.update(tolerate_denials=True)


class Migration(migrations.Migration):
    dependencies = [
        ("automation", "0004_no_transcript_offset"),
        ("core", "0010_tasks_that_launch"),
        ("personas", "0006_commander_tools"),
        ("sessions_app", "0019_shared_budgets"),
        ("worktrees", "0007_pool_host"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="tolerate_denials",
            field=models.BooleanField(default=False, help_text="It is done even with denials."),
        ),
        migrations.AddField(
            model_name="run",
            name="wait_in_inbox",
            field=models.BooleanField(default=False, help_text="What needs a person waits for one."),
        ),
        migrations.AddField(
            model_name="task",
            name="account",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="core.account",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="allowed_tools",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="task",
            name="budget_usd",
            field=models.FloatField(blank=True, help_text="Null is the persona's default.", null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="deadline",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="denied",
            field=models.JSONField(blank=True, default=list, help_text="What it was refused."),
        ),
        migrations.AddField(
            model_name="task",
            name="is_ending",
            field=models.BooleanField(
                default=False, help_text="Its outcome stands, and its session is to stop."
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="key",
            field=models.CharField(blank=True, max_length=255, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="task",
            name="launches",
            field=models.BooleanField(
                default=False, help_text="It gets a session and a worktree of its own."
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="names_account",
            field=models.BooleanField(default=False, help_text="No other pays if that one is deleted."),
        ),
        migrations.AddField(
            model_name="task",
            name="options",
            field=models.JSONField(blank=True, default=dict, help_text="The LaunchOptions that were chosen."),
        ),
        migrations.AddField(
            model_name="task",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="persona",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="personas.persona",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="shared_budget",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="sessions_app.sharedbudget",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="timeout_s",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="title",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="task",
            name="tolerate_denials",
            field=models.BooleanField(default=False, help_text="It is done even with denials."),
        ),
        migrations.AddField(
            model_name="task",
            name="wait_in_inbox",
            field=models.BooleanField(default=False, help_text="What needs a person waits for one."),
        ),
        migrations.AddField(
            model_name="task",
            name="worktree",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="worktrees.worktree",
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="denied",
            field=models.JSONField(blank=True, default=list, help_text="What it was refused."),
        ),
        migrations.AlterField(
            model_name="run",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                    ("interrupted", "Interrupted"),
                    ("cancelled", "Cancelled"),
                    ("denied", "Denied"),
                    ("waiting", "Waiting"),
                    ("over_budget", "Over Budget"),
                    ("timed_out", "Timed Out"),
                ],
                default="queued",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                    ("interrupted", "Interrupted"),
                    ("cancelled", "Cancelled"),
                    ("denied", "Denied"),
                    ("waiting", "Waiting"),
                    ("over_budget", "Over Budget"),
                    ("timed_out", "Timed Out"),
                ],
                default="queued",
                max_length=16,
            ),
        ),
        migrations.RunPython(keep_outcomes, migrations.RunPython.noop),
    ]
