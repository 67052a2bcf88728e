"""What deleting a pool does."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants
from core.models import Host, Pool
from worktrees.pooled.engines.engine import name_of

DECLARATIONS: list[Declaration] = [
    Deletable("pool", Pool, "Its conversations stay in the history, and can no longer be resumed."),
    Dependants(
        "core.Host.pool",
        Consequence.BROKEN,
        "Containers that its engine has not destroyed, which you must remove by hand",
        where=Q(phase=Host.Phase.LEAVING),
        name=name_of,
    ),
]
