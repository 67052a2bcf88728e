"""What withdrawing an invite does, and what deleting an admin does to their invites."""

from django.contrib.auth.models import User
from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants
from operations import invites
from operations.models import Invite

DECLARATIONS: list[Declaration] = [
    Deletable("invite", Invite, "Its link stops working. A user who has already joined stays."),
    Dependants(
        "operations.Invite.created_by",
        Consequence.BROKEN,
        "Invites that they made",
        target=User,
        matching=lambda users: Q(created_by__in=users.values("username"), pk__in=invites.usable()),
    ),
]
