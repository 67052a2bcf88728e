"""The folders in which agents work."""

from django.core.validators import MaxValueValidator
from django.db import models

from core.models.hosts import Host

MAX_PATH = 1024
RUNNING_TASKS, MAX_RUNNING_TASKS = 3, 50
MAX_CHECK_ROUNDS = 10


class Project(models.Model):
    """A folder in which agents work."""

    name = models.CharField(max_length=200, blank=True, help_text="The folder's name, if left empty.")
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="projects")
    path = models.CharField(max_length=MAX_PATH)
    worktree_setup = models.TextField(
        blank=True, max_length=10_000, help_text="A shell command that runs once in each new worktree."
    )
    check_command = models.TextField(
        blank=True,
        db_default="",
        default="",
        max_length=10_000,
        help_text="A shell command that exits with 0 if a worktree's files are good.",
    )
    check_after_turn = models.BooleanField(
        default=False, db_default=False, help_text="Run the check after each turn that changed files."
    )
    check_rounds = models.PositiveSmallIntegerField(
        blank=True,
        default=0,
        db_default=0,
        validators=[MaxValueValidator(MAX_CHECK_ROUNDS)],
        help_text="How many times in a row such a check's failure goes back to the agent by itself.",
    )
    max_running_tasks = models.PositiveSmallIntegerField(
        blank=True,
        default=RUNNING_TASKS,
        db_default=RUNNING_TASKS,
        validators=[MaxValueValidator(MAX_RUNNING_TASKS)],
        help_text="How many tasks with a session of their own run at once. With 0, none starts.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "projects"
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["host", "path"], name="one_project_a_folder"),
            models.UniqueConstraint(
                fields=["path"], condition=models.Q(host=None), name="one_project_a_local_folder"
            ),
        ]

    def __str__(self) -> str:
        return self.name
