"""The facts of the wall's tiles that /ws/events pushes."""

from collections.abc import Sequence

from core import options, roles
from core.live_lists import LiveList, Reader, Row
from review import wall
from review.api.serializers import TileFactsSerializer
from sessions_app import listing
from sessions_app.models import SESSIONS_TOPIC
from usage.models import USAGE_TOPIC
from worktrees.models import REVIEW_TOPIC


def facts_for(readers: Sequence[Reader]) -> list[list[Row]]:
    """`GET /api/wall`. A row is made once, and its branch is left out for a viewer."""
    views = listing.at_hand_for(readers)
    sees_branches = [reader.user.has_perm(roles.OPERATE) for reader in readers]
    wanted = {session_id for view in views for session_id in view.session_ids}
    rows = TileFactsSerializer(wall.facts_of(wanted, with_branches=any(sees_branches)), many=True).data
    without_branches = [row | {"branch": None} for row in rows]
    return [
        [row for row in (rows if sees else without_branches) if row["session_id"] in view.session_ids]
        for view, sees in zip(views, sees_branches, strict=True)
    ]


TOPICS = {SESSIONS_TOPIC, USAGE_TOPIC, REVIEW_TOPIC, options.TOPIC}
WALL = LiveList("wall", facts_for, TOPICS, key="session_id", rest_s=1.0)
