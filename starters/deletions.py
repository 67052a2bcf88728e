"""What deleting a schedule or a trigger does, and what other deletions do to them."""

from django.db.models import Q

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Rows, Unlisted
from core.models import Pool
from starters.models import Schedule, Start, Trigger

UNDECIDED = Q(state__in=Start.UNDECIDED)


def _in_pools(pools: Rows) -> Q:
    return Q(pool_id__in=pools.values("pk"))


def _of(model: str) -> list[Declaration]:
    label = f"{model}s"
    return [
        Dependants(f"starters.{model}.project", Consequence.DELETED, label),
        Dependants(f"starters.{model}.persona", Consequence.BROKEN, label),
        Dependants(f"starters.{model}.workflow", Consequence.BROKEN, label),
        Dependants(f"starters.{model}.owner", Consequence.BROKEN, label),
        Dependants(f"starters.{model}.pool_id", Consequence.BROKEN, label, target=Pool, matching=_in_pools),
    ]


DECLARATIONS: list[Declaration] = [
    Deletable("schedule", Schedule, "Work that it has started goes on.", roles.OPERATE),
    Deletable("trigger", Trigger, "Its address stops working. Work that it has started goes on."),
    *_of("Schedule"),
    *_of("Trigger"),
    Dependants("starters.Start.schedule", Consequence.DELETED, "Lines of its history", name=None),
    Dependants("starters.Start.trigger", Consequence.DELETED, "Deliveries that wait", UNDECIDED),
    Dependants("starters.Start.trigger", Consequence.DELETED, "Logged deliveries", ~UNDECIDED, name=None),
    Unlisted(["starters.Start.task", "starters.Start.run"], because="the line stays, without its link"),
]
