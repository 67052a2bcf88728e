"""What removing a host does."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from core.models import Host

DECLARATIONS: list[Declaration] = [
    Deletable(
        "host",
        Host,
        "Its conversations stay in the history. Nothing on that machine is removed, "
        "not even the code that was installed.",
    ),
    Dependants(
        "core.Conversation.host_id",
        Consequence.BROKEN,
        "Conversations that can no longer be resumed",
        name=None,
        target=Host,
        matching=lambda hosts: Q(host_id__in=hosts.values("pk")),
    ),
    Unlisted(
        ["core.Project.host", "core.Account.host", "sessions_app.Launch.host"],
        because="a host that has one cannot be removed",
    ),
    Unlisted(["hosts.GivenUpLaunch.host"], because="nothing on a removed host is stopped any more"),
    Unlisted(
        ["core.BorrowedAccount.host", "worktrees.Worktree.pool_host"],
        because="a pool's host is never removed",
    ),
]
