import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import personas.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0011_people"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Budget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "period",
                    models.CharField(
                        choices=[("daily", "Daily"), ("monthly", "Monthly")],
                        default="monthly",
                        help_text="Days and months start in the time zone of the setting usage_timezone.",
                        max_length=16,
                    ),
                ),
                (
                    "usd",
                    models.FloatField(
                        help_text="At list prices. Agents pause there.",
                        validators=[personas.validators.budget],
                        verbose_name="amount in USD",
                    ),
                ),
                (
                    "warned_at",
                    models.BigIntegerField(
                        default=0,
                        editable=False,
                        help_text="When it last warned, in seconds since the epoch.",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        help_text="With neither a person nor a project, it counts everything.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        help_text="It counts the sessions that this person owns.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="person",
                    ),
                ),
            ],
            options={
                "db_table": "budgets",
                "ordering": ["id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("user", None), ("project", None), _connector="OR"),
                        name="budget_of_one_payer",
                        violation_error_message="A budget is for a person or for a project, not both.",
                    ),
                    models.UniqueConstraint(fields=("user", "period"), name="one_budget_a_person"),
                    models.UniqueConstraint(fields=("project", "period"), name="one_budget_a_project"),
                    models.UniqueConstraint(
                        condition=models.Q(("project", None), ("user", None)),
                        fields=("period",),
                        name="one_budget_for_all",
                        violation_error_message="Commander already has a budget for this period. Change that one.",
                    ),
                ],
            },
        ),
    ]
