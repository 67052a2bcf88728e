"""What each person last chose in the launcher, for each project. It only fills in the form."""

from typing import Any

from django.contrib.auth.models import User

from core.models import Project
from sessions_app.models import LaunchChoices


def remember(*, actor: User, project: Project, choices: dict[str, Any]) -> LaunchChoices:
    row, _ = LaunchChoices.objects.update_or_create(
        user=actor, project=project, defaults={"choices": choices}
    )
    return row


def forget(*, actor: User, project: Project) -> None:
    LaunchChoices.objects.filter(user=actor, project=project).delete()
