from django.conf import settings
from django.db import models
from django.db.models import Q

from core.models import Project
from personas import validators

WARN_FROM = 0.8


class Budget(models.Model):
    """The most that a person, a project or the whole Commander may spend in each day or calendar month."""

    class Period(models.TextChoices):
        DAILY = "daily"
        MONTHLY = "monthly"

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="person",
        help_text="It counts the sessions that this person owns.",
    )
    project = models.ForeignKey(
        Project,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="With neither a person nor a project, it counts everything.",
    )
    period = models.CharField(
        max_length=16,
        choices=Period,
        default=Period.MONTHLY,
        help_text="Days and months start in the time zone of the setting usage_timezone.",
    )
    usd = models.FloatField(
        "amount in USD", validators=[validators.budget], help_text="At list prices. Agents pause there."
    )
    warned_at = models.BigIntegerField(
        default=0, editable=False, help_text="When it last warned, in seconds since the epoch."
    )

    class Meta:
        db_table = "budgets"
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(user=None) | Q(project=None),
                name="budget_of_one_payer",
                violation_error_message="A budget is for a person or for a project, not both.",
            ),
            models.UniqueConstraint(fields=["user", "period"], name="one_budget_a_person"),
            models.UniqueConstraint(fields=["project", "period"], name="one_budget_a_project"),
            models.UniqueConstraint(
                fields=["period"],
                condition=Q(user=None, project=None),
                name="one_budget_for_all",
                violation_error_message="Commander already has a budget for this period. Change that one.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.period} budget of {self.payer_name}"

    @property
    def payer_name(self) -> str:
        if self.user:
            return self.user.get_username()
        return f"the project {self.project}" if self.project else "the whole Commander"
