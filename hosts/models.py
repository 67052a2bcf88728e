from django.db import models

from core.models import Host


class GivenUpLaunch(models.Model):
    """A launch whose agent may still run on a host that was declared lost. It outlasts its session."""

    id = models.UUIDField(primary_key=True)
    host = models.ForeignKey(Host, models.CASCADE, related_name="given_up_launches")

    class Meta:
        db_table = "given_up_launches"

    def __str__(self) -> str:
        return str(self.pk)
