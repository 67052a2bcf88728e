import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.fields
import starters.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("automation", "0005_tasks_that_launch"),
        ("core", "0011_people"),
        ("personas", "0006_commander_tools"),
        ("workflows", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("task", models.TextField(blank=True)),
                ("budget_usd", models.FloatField(blank=True, help_text="For each start.", null=True)),
                ("base", models.CharField(blank=True, max_length=200)),
                ("pool_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "permission_mode",
                    models.CharField(default="acceptEdits", help_text="A persona's.", max_length=32),
                ),
                (
                    "sandbox",
                    models.BooleanField(
                        default=True, help_text="A persona's commands run unasked, in the sandbox."
                    ),
                ),
                (
                    "wait_in_inbox",
                    models.BooleanField(default=False, help_text="A persona's requests are not denied."),
                ),
                ("enabled", models.BooleanField(default=True)),
                (
                    "stopped_because",
                    models.TextField(blank=True, help_text="If Commander has switched it off."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("cron", models.CharField(max_length=200)),
                ("timezone", models.CharField(default="UTC", max_length=64)),
                (
                    "next_at",
                    models.DateTimeField(
                        blank=True, db_index=True, help_text="Null while it is off.", null=True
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
                        related_name="+",
                        to="personas.persona",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
                (
                    "workflow",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="workflows.workflow",
                    ),
                ),
            ],
            options={
                "db_table": "schedules",
                "ordering": ["id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Trigger",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("task", models.TextField(blank=True)),
                ("budget_usd", models.FloatField(blank=True, help_text="For each start.", null=True)),
                ("base", models.CharField(blank=True, max_length=200)),
                ("pool_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "permission_mode",
                    models.CharField(default="acceptEdits", help_text="A persona's.", max_length=32),
                ),
                (
                    "sandbox",
                    models.BooleanField(
                        default=True, help_text="A persona's commands run unasked, in the sandbox."
                    ),
                ),
                (
                    "wait_in_inbox",
                    models.BooleanField(default=False, help_text="A persona's requests are not denied."),
                ),
                ("enabled", models.BooleanField(default=True)),
                (
                    "stopped_because",
                    models.TextField(blank=True, help_text="If Commander has switched it off."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "address",
                    models.CharField(default=starters.models.new_address, max_length=32, unique=True),
                ),
                ("secret_enc", core.models.fields.SealedField(editable=False)),
                ("filter", models.JSONField(blank=True, default=dict)),
                ("max_per_hour", models.PositiveIntegerField(default=10)),
                (
                    "wrong_secret_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When a request last failed to prove the secret, to the minute.",
                        null=True,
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
                        related_name="+",
                        to="personas.persona",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
                (
                    "workflow",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="workflows.workflow",
                    ),
                ),
            ],
            options={
                "db_table": "triggers",
                "ordering": ["id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Start",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("confirming", "Confirming"),
                            ("started", "Started"),
                            ("ignored", "Ignored"),
                            ("skipped", "Skipped"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=16,
                    ),
                ),
                (
                    "detail",
                    models.TextField(blank=True, help_text="What it waits for, or why it started nothing."),
                ),
                (
                    "event",
                    models.CharField(help_text="A schedule's is `time`, `late` or `manual`.", max_length=100),
                ),
                ("sender", models.CharField(blank=True, max_length=150)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Of the next try, while it waits."
                    ),
                ),
                (
                    "digest",
                    models.CharField(blank=True, db_index=True, help_text="Of its body.", max_length=64),
                ),
                ("delivery_id", models.CharField(blank=True, db_index=True, max_length=255)),
                (
                    "repeats",
                    models.PositiveIntegerField(
                        default=0, help_text="How often it has been delivered again."
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        blank=True, help_text="Of its issue or pull request.", null=True
                    ),
                ),
                ("url", models.TextField(blank=True)),
                (
                    "payload",
                    models.JSONField(blank=True, default=dict, help_text="Its `Event`, until it is decided."),
                ),
                (
                    "labelling",
                    models.BigIntegerField(
                        blank=True, help_text="Gitea's id of a label's adding.", null=True
                    ),
                ),
                ("commit", models.CharField(blank=True, help_text="Its pull request's head.", max_length=64)),
                ("confirmed_commit", models.CharField(blank=True, max_length=64)),
                (
                    "admitted_at",
                    models.DateTimeField(
                        blank=True, help_text="It counts towards the rate limit.", null=True
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="workflows.workflowrun",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="starts",
                        to="starters.schedule",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="automation.task",
                    ),
                ),
                (
                    "trigger",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="starts",
                        to="starters.trigger",
                    ),
                ),
            ],
            options={
                "db_table": "starts",
                "ordering": ["-created_at", "-id"],
                "indexes": [models.Index(fields=["trigger", "admitted_at"], name="starts_admitted")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("schedule", None), ("trigger", None), _connector="XOR"),
                        name="start_has_one_starter",
                    )
                ],
            },
        ),
    ]
