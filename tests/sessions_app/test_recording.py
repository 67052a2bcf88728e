"""What an observation changes in a session's row."""

import uuid
from datetime import timedelta

from django.utils import timezone

from claude_code.transcript.turns import TranscriptTurn, TurnOutcome
from node.launches.data import Presence
from node.observing.data import Activity, Observation
from sessions_app.models import Launch, Session
from sessions_app.monitoring import recording


def test_a_turn_that_was_never_seen_under_way_still_restarts_the_idle_time(project):
    long_ago = timezone.now() - timedelta(hours=1)
    session = Session.objects.create(project=project, status="running", activity="idle")
    launch = Launch.objects.create(id=uuid.uuid4(), session=session, state="running", cwd=project.path)
    turn = TranscriptTurn("key", 0, 1, 1.0, 2.0, outcome=TurnOutcome.DONE)
    seen = Observation(str(launch.pk), Presence.ALIVE, activity=Activity.IDLE, ended_turns=(turn,))

    def is_restarted():
        Session.objects.update(launch=launch, activity_since=long_ago)
        recording.record(seen)
        return Session.objects.get().activity_since > long_ago

    assert is_restarted()
    assert not is_restarted()  # the same turn, told again
