"""What is kept for each person."""

from django.conf import settings
from django.db import models

from core.models import Project
from sessions_app.models.sessions import Session


class ReadMark(models.Model):
    """How far one person has read one session's turns."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    read_until = models.BigIntegerField(default=0, help_text="The id of the latest turn that they have seen.")

    class Meta:
        db_table = "read_marks"
        constraints = [models.UniqueConstraint(fields=["user", "session"], name="one_read_mark_a_reader")]

    def __str__(self) -> str:
        return f"session {self.session_id}, as user {self.user_id} has read it"


class LaunchChoices(models.Model):
    """What one person last chose in the launcher for one project."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    choices = models.JSONField(default=dict)
    chosen_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "launch_choices"
        ordering = ["-chosen_at"]
        verbose_name_plural = "launch choices"
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_row_of_launch_choices")]

    def __str__(self) -> str:
        return f"Choices of user {self.user_id} in project {self.project_id}"
