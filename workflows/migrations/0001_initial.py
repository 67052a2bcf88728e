import uuid

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import personas.validators
import workflows.steps


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0009_host_program"),
        ("landing", "0002_pull_requests"),
        ("sessions_app", "0019_shared_budgets"),
        ("worktrees", "0007_pool_host"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Workflow",
            fields=[
                (
                    "id",
                    models.SlugField(
                        help_text="Its name in the API and in exports. It cannot change.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=100, validators=[personas.validators.one_line])),
                (
                    "description",
                    models.CharField(blank=True, max_length=300, validators=[personas.validators.one_line]),
                ),
                ("steps", models.JSONField(validators=[workflows.steps.validate])),
                (
                    "max_rounds",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="How often a failed check or a review may send the work back, in all.",
                        validators=[django.core.validators.MaxValueValidator(20)],
                    ),
                ),
                (
                    "budget_usd",
                    models.FloatField(
                        default=20.0,
                        help_text="For all the sessions of one run, unless whoever starts it gives another.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            personas.validators.budget,
                        ],
                        verbose_name="budget in USD",
                    ),
                ),
                (
                    "sandbox",
                    models.BooleanField(
                        default=True,
                        help_text="Commands run unasked, in the sandbox. If off, those that ask are denied.",
                    ),
                ),
                (
                    "needs_pull_request",
                    models.BooleanField(
                        default=False,
                        help_text="A run must name one, and needs no task.",
                        verbose_name="starts from a pull request",
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                ("is_builtin", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "db_table": "workflows",
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="WorkflowRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("definition_data", models.JSONField(help_text="The workflow as it was at the start.")),
                ("started_by", models.CharField(max_length=150)),
                ("key", models.CharField(blank=True, max_length=255, null=True, unique=True)),
                ("title", models.CharField(max_length=200)),
                ("task", models.TextField(blank=True)),
                ("closes_issue", models.PositiveIntegerField(blank=True, null=True)),
                ("launch_options", models.JSONField(blank=True, default=dict)),
                (
                    "job",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Names its worktree, and its set-up's processes."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("over_budget", "Over Budget"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("denied", "Denied"),
                            ("interrupted", "Interrupted"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("detail", models.TextField(blank=True, help_text="What it waits for, or how it ended.")),
                (
                    "question",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("fork", "Fork"),
                            ("approval", "Approval"),
                            ("verdict", "Verdict"),
                            ("edits", "Edits"),
                        ],
                        help_text="Its card's.",
                        max_length=16,
                    ),
                ),
                (
                    "asked_commit",
                    models.CharField(blank=True, help_text="The one that the card is about.", max_length=64),
                ),
                ("paused_by", models.CharField(blank=True, max_length=150)),
                ("is_taken_over", models.BooleanField(default=False)),
                (
                    "retry_from",
                    models.PositiveSmallIntegerField(
                        blank=True, help_text="The step to begin next.", null=True
                    ),
                ),
                (
                    "leftovers",
                    models.JSONField(blank=True, default=list, help_text="Files that the check has made."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, db_index=True, null=True)),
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
                    "budget",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="workflow_runs",
                        to="sessions_app.sharedbudget",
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
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="workflow_runs",
                        to="core.project",
                    ),
                ),
                (
                    "workflow",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="workflows.workflow",
                    ),
                ),
                (
                    "worktree",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="workflow_runs",
                        to="worktrees.worktree",
                    ),
                ),
            ],
            options={
                "db_table": "workflow_runs",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Its place among the run's attempts, from 1."),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(help_text="Its step's place in the list, from 0."),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("agent", "A persona works"),
                            ("review", "A persona reviews"),
                            ("check", "The project's check"),
                            ("approve", "A person approves"),
                            ("pull_request", "Open a pull request"),
                            ("land", "Land"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "cause",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The number of the attempt that sent the work back to this one.",
                        null=True,
                    ),
                ),
                (
                    "retried_from",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        help_text="The step that a person had the run go on from, just before this.",
                    ),
                ),
                ("persona_id", models.CharField(blank=True, db_index=True, max_length=64)),
                ("prompt_version", models.PositiveIntegerField(blank=True, null=True)),
                ("session_id", models.BigIntegerField(blank=True, db_index=True, null=True)),
                (
                    "is_launched",
                    models.BooleanField(default=False, help_text="Its agent, check or landing has started."),
                ),
                ("was_taken_over", models.BooleanField(default=False)),
                (
                    "found_commit",
                    models.CharField(blank=True, help_text="The work when it began.", max_length=64),
                ),
                (
                    "commit",
                    models.CharField(
                        blank=True, help_text="The work when it ended, if that was read.", max_length=64
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("passed", "Passed"),
                            ("skipped", "Skipped"),
                            ("failed_check", "Failed Check"),
                            ("changes_requested", "Changes Requested"),
                            ("blocked", "Blocked"),
                            ("void", "Void"),
                            ("failed", "Failed"),
                            ("denied", "Denied"),
                            ("interrupted", "Interrupted"),
                            ("cancelled", "Cancelled"),
                        ],
                        help_text="Empty until it ends.",
                        max_length=20,
                    ),
                ),
                (
                    "decided_by",
                    models.CharField(blank=True, help_text="If a person gave the outcome.", max_length=150),
                ),
                ("detail", models.TextField(blank=True)),
                (
                    "answer",
                    models.TextField(blank=True, help_text="The agent's, or the end of the check's output."),
                ),
                ("comments", models.TextField(blank=True, help_text="Those of a verdict or of a person.")),
                ("denied", models.JSONField(blank=True, default=list)),
                ("url", models.TextField(blank=True, help_text="Of its pull request.")),
                (
                    "cost_usd",
                    models.FloatField(
                        blank=True, default=0.0, help_text="Null if a model has no price.", null=True
                    ),
                ),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "landing",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="landing.landing",
                    ),
                ),
                (
                    "launch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.launch",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.queuedprompt",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="workflows.workflowrun",
                    ),
                ),
            ],
            options={
                "db_table": "workflow_attempts",
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("run", "number"), name="one_attempt_a_number"),
                    models.UniqueConstraint(
                        condition=models.Q(("outcome", "")), fields=("run",), name="one_step_at_a_time"
                    ),
                ],
            },
        ),
    ]
