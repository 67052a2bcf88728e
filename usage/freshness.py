"""Tells whether a report that was made earlier still holds."""

import time

from core import accounts, changes, projects
from core.models import ChangeCounter
from core.options import TOPIC as SETTINGS_TOPIC
from transcripts.models import TRANSCRIPTS_TOPIC
from usage.models import USAGE_TOPIC

TOPICS = (USAGE_TOPIC, TRANSCRIPTS_TOPIC, SETTINGS_TOPIC, projects.TOPIC, accounts.TOPIC, changes.ACCESS)


def state() -> object:
    """It differs once any figure or name may have. The minute is part of it, so a new day starts on time."""
    counters = ChangeCounter.objects.filter(topic__in=TOPICS).order_by("topic")
    return (time.time() // 60, *counters.values_list("topic", "count"))
