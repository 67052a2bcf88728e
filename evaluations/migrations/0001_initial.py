import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import personas.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0012_former_project_path"),
        ("personas", "0006_commander_tools"),
        ("sessions_app", "0022_is_evaluation"),
        ("worktrees", "0009_checkouts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("definition_data", models.JSONField()),
                ("summary", models.CharField(help_text="The variants' labels.", max_length=300)),
                ("repeats", models.PositiveSmallIntegerField()),
                ("estimate_usd", models.FloatField()),
                ("has_owner", models.BooleanField(help_text="False for one from the command line.")),
                ("started_by", models.CharField(max_length=150)),
                ("key", models.UUIDField(help_text="Of the form that started it.", null=True, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Done"),
                            ("over_budget", "Over Budget"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=16,
                    ),
                ),
                (
                    "detail",
                    models.TextField(blank=True, help_text="What it waits for, or why it ended early."),
                ),
                (
                    "failures_in_a_row",
                    models.PositiveSmallIntegerField(default=0, help_text="Of the model's API."),
                ),
                ("not_before", models.DateTimeField(help_text="No run starts until then.", null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("better", "Better"),
                            ("worse", "Worse"),
                            ("not_enough_evidence", "Not Enough Evidence"),
                        ],
                        max_length=24,
                    ),
                ),
                (
                    "comparisons",
                    models.JSONField(default=list, help_text="Of each later variant with the first."),
                ),
                (
                    "winner",
                    models.PositiveSmallIntegerField(
                        help_text="The variant that beat all the others.", null=True
                    ),
                ),
                ("adopted_version", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "account",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.account",
                    ),
                ),
                (
                    "budget",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="sessions_app.sharedbudget",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="personas.persona",
                    ),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.pool",
                    ),
                ),
            ],
            options={
                "db_table": "evaluations",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="Else, how the task starts.",
                        max_length=100,
                        validators=[personas.validators.one_line],
                    ),
                ),
                (
                    "project_name",
                    models.CharField(
                        blank=True,
                        help_text="It finds a missing project.",
                        max_length=200,
                        validators=[personas.validators.one_line],
                    ),
                ),
                (
                    "base",
                    models.CharField(
                        help_text="Where the agent starts. A branch or a tag is saved as the commit that it is at now.",
                        max_length=200,
                        validators=[personas.validators.one_line],
                        verbose_name="commit",
                    ),
                ),
                ("task", models.TextField(validators=[personas.validators.storable])),
                (
                    "check_command",
                    models.TextField(
                        help_text="It runs once the agent has stopped. Exit code 0 passes.",
                        validators=[personas.validators.storable],
                    ),
                ),
                (
                    "hidden_commit",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[personas.validators.one_line],
                        verbose_name="from the commit",
                    ),
                ),
                (
                    "hidden_paths",
                    models.JSONField(blank=True, default=list, help_text="Files of `hidden_commit`."),
                ),
                (
                    "hidden_files",
                    models.JSONField(blank=True, default=dict, help_text="More files: each path's text."),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="personas.persona",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.project",
                    ),
                ),
            ],
            options={
                "db_table": "persona_cases",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("persona", "name"),
                        name="one_case_a_name",
                        violation_error_message="The persona already has a case of this name.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("case_index", models.PositiveSmallIntegerField()),
                ("variant_index", models.PositiveSmallIntegerField()),
                ("repeat", models.PositiveSmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("preparing", "Preparing"),
                            ("working", "Working"),
                            ("checking", "Checking"),
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("left_out", "Left out"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("lost_tries", models.PositiveSmallIntegerField(default=0)),
                ("ran_out_of_time", models.BooleanField(default=False)),
                ("session_id", models.BigIntegerField(db_index=True, null=True)),
                ("claude_session_id", models.CharField(blank=True, db_index=True, max_length=36)),
                ("detail", models.TextField(blank=True)),
                ("denied", models.JSONField(default=list)),
                ("patch", models.TextField(blank=True)),
                ("output", models.TextField(blank=True, help_text="The end of what the check printed.")),
                ("cost_usd", models.FloatField(help_text="Null if a model has no price.", null=True)),
                (
                    "seconds",
                    models.FloatField(help_text="The agent's, without the set-up and the check.", null=True),
                ),
                (
                    "checkout",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="worktrees.checkout",
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="evaluations.evaluation",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.project",
                    ),
                ),
            ],
            options={
                "db_table": "evaluation_trials",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("evaluation", "case_index", "variant_index", "repeat"), name="one_row_a_trial"
                    )
                ],
            },
        ),
    ]
