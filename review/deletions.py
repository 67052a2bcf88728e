"""What deleting a session does to hand-offs."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Dependants, Unlisted
from sessions_app.models import Session

DECLARATIONS: list[Declaration] = [
    Dependants(
        "review.HandOff.sender_id",
        Consequence.BROKEN,
        "Sessions that can no longer send their answer back",
        name=lambda hand_off: str(Session.objects.filter(pk=hand_off.receiver_id).first()),
        target=Session,
        matching=lambda senders: Q(
            sender_id__in=senders.values("pk"),
            receiver_id__in=Session.objects.exclude(pk__in=senders.values("pk")).values("pk"),
        ),
    ),
    Unlisted(["review.Comparison.worktree"], because="it only repeats what git said"),
    Unlisted(
        [
            f"review.{model}.{owner}"
            for model in ("DiffLook", "ViewedMark")
            for owner in ("user", "session", "worktree")
        ],
        because="it only keeps a person's place in a review",
    ),
    Unlisted(
        [f"review.CheckState.{field}" for field in ("worktree", "due_turn", "turn", "prompt")],
        because="a check can be run again",
    ),
    Unlisted(["review.HandOff.receiver_id", "review.HandOff.chain_id"], because="a chain keeps its cost"),
]
