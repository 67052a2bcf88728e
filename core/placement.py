"""Which hosts a project or an account may belong to."""

from django.db.models import QuerySet

from common.errors import Conflict
from core.models import Account, Host, Project


def choices() -> QuerySet[Host]:
    """The hosts that an admin has added. A pool's host lasts only as long as its worktree."""
    return Host.objects.filter(phase="")


def check(row: Project | Account) -> None:
    kind = row._meta.verbose_name
    if type(row).objects.filter(pk=row.pk).exclude(host=row.host_id).exists():
        raise Conflict(
            f"This {kind} cannot move to another machine, since its conversations stay where they are. "
            f"Add a new {kind} there.",
            code="OTHER_HOST",
        )
