import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("personas", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                ("env_name", models.CharField(blank=True, max_length=100)),
                ("context_file", models.CharField(blank=True, max_length=1024)),
                ("model_override", models.CharField(blank=True, max_length=200)),
                ("claude_session_id", models.CharField(blank=True, db_index=True, max_length=36)),
                ("next_launch_id", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("running", "Running"),
                            ("stopped", "Stopped"),
                            ("parked", "Parked"),
                        ],
                        db_index=True,
                        default="new",
                        max_length=16,
                    ),
                ),
                (
                    "activity",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("starting", "Starting"),
                            ("working", "Working"),
                            ("waiting", "Waiting"),
                            ("idle", "Idle"),
                        ],
                        max_length=16,
                    ),
                ),
                ("waiting_for", models.CharField(blank=True, max_length=200)),
                ("activity_since", models.DateTimeField(blank=True, null=True)),
                (
                    "model",
                    models.CharField(blank=True, help_text="The one that last answered.", max_length=200),
                ),
                ("launch_id", models.UUIDField(blank=True, null=True, unique=True)),
                ("mode", models.CharField(blank=True, max_length=16)),
                ("options", models.JSONField(blank=True, default=dict)),
                ("config_dir", models.TextField(blank=True)),
                ("cwd", models.TextField(blank=True)),
                ("command", models.TextField(blank=True)),
                ("warnings", models.JSONField(blank=True, default=list)),
                ("receipt", models.JSONField(blank=True, default=dict)),
                ("undo", models.JSONField(blank=True, default=list)),
                ("pid", models.IntegerField(blank=True, null=True)),
                ("holder_pid", models.IntegerField(blank=True, null=True)),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
                ("stopped_at", models.DateTimeField(blank=True, null=True)),
                ("exit_code", models.IntegerField(blank=True, null=True)),
                ("exit_message", models.TextField(blank=True)),
                (
                    "account",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.account",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sessions",
                        to="personas.persona",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="core.project",
                    ),
                ),
                (
                    "resolved_account",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.account",
                    ),
                ),
            ],
            options={
                "db_table": "sessions",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="QueuedPrompt",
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
                        choices=[("boot", "Boot"), ("message", "Message")], default="message", max_length=16
                    ),
                ),
                ("label", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("position", models.IntegerField(default=0, help_text="Lower goes first, and then older.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sending", "Sending"),
                            ("confirmed", "Confirmed"),
                            ("unknown", "Unknown"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("attempt", models.PositiveIntegerField(default=1)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompts",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "db_table": "session_prompts",
                "ordering": ["position", "id"],
                "indexes": [models.Index(fields=["session", "state"], name="session_pro_session_e270ba_idx")],
            },
        ),
    ]
