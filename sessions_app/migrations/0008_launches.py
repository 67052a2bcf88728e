import django.utils.timezone
from django.db import migrations, models

STATES = [(name, name.title()) for name in ("preparing", "running", "ended")]
MODES = [(name, name.title()) for name in ("new", "full", "compact", "brief", "attach", "fork", "shell")]


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0007_one_name")]

    operations = [
        migrations.CreateModel(
            name="Launch",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "session",
                    models.ForeignKey("sessions_app.session", models.CASCADE, related_name="launches"),
                ),
                (
                    "state",
                    models.CharField(max_length=16, choices=STATES, default="preparing", db_index=True),
                ),
                (
                    "is_reachable",
                    models.BooleanField(default=True, help_text="False while its terminal does not answer."),
                ),
                ("mode", models.CharField(max_length=16, choices=MODES)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "asked_permission_mode",
                    models.CharField(max_length=32, blank=True, help_text="Blank left it to settings."),
                ),
                ("dangerous", models.BooleanField(default=False)),
                ("sandbox", models.BooleanField(default=False)),
                (
                    "task",
                    models.TextField(
                        blank=True, help_text="The boot prompt's. It passes to the next launch."
                    ),
                ),
                ("conversation_id", models.CharField(max_length=36, blank=True, db_index=True)),
                (
                    "forked_from",
                    models.CharField(max_length=36, blank=True, help_text="The conversation that it copied."),
                ),
                (
                    "daemon_short",
                    models.CharField(max_length=64, blank=True, help_text="The worker that it attached to."),
                ),
                ("permission_mode", models.CharField(max_length=32, blank=True)),
                (
                    "can_pause",
                    models.BooleanField(default=False, help_text="It has the hooks of a spend cap."),
                ),
                ("hook_token_hash", models.CharField(max_length=64, blank=True)),
                ("config_dir", models.TextField(blank=True)),
                ("cwd", models.TextField(blank=True)),
                ("command", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list, blank=True)),
                (
                    "receipt",
                    models.JSONField(
                        default=dict, blank=True, help_text="Shown to people. Nothing is decided by it."
                    ),
                ),
                ("undo", models.JSONField(default=list, blank=True)),
                ("pid", models.IntegerField(null=True, blank=True)),
                ("started_at", models.DateTimeField(null=True, blank=True)),
                ("current_permission_mode", models.CharField(max_length=32, blank=True)),
                ("current_cwd", models.TextField(blank=True)),
                ("ended_at", models.DateTimeField(null=True, blank=True)),
                ("exit_code", models.IntegerField(null=True, blank=True)),
                (
                    "exit_message",
                    models.TextField(blank=True, help_text="Kept until the session's next launch."),
                ),
            ],
            options={
                "db_table": "launches",
                "ordering": ["created_at"],
                "verbose_name_plural": "launches",
                "constraints": [
                    models.UniqueConstraint(
                        fields=["session"],
                        condition=~models.Q(state="ended"),
                        name="one_live_launch_a_session",
                    )
                ],
            },
        ),
    ]
