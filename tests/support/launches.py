"""Rows of launches that have no program behind them."""

import uuid

from django.utils import timezone

from sessions_app.models import Launch


def launched(session, **fields):
    """Gives a session a launch, which runs if the session does. Returns the session."""
    session.launches.update(state="ended")
    state = "running" if session.is_running else "ended"
    usual = {"id": uuid.uuid4(), "state": state, "mode": "new", "started_at": timezone.now()}
    session.launch = Launch.objects.create(session=session, **usual | fields)
    session.save(update_fields=["launch"])
    return session
