"""What sessions' spending counts towards."""

from django.db import models

BUDGETS_TOPIC = "budgets"


class SharedBudget(models.Model):
    """An amount that any number of sessions draw on, at once or in turn."""

    name = models.CharField(max_length=200)
    usd = models.FloatField(help_text="Its sessions pause once they have spent this together.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "shared_budgets"

    def __str__(self) -> str:
        return self.name
