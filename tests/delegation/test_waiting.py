import itertools

from django.db import connection

from automation.delegation import leading
from sessions_app.models import Session
from tests.support.launches import launched


def test_a_wait_holds_no_connection_and_ends_when_its_call_is_cancelled(transactional_db, project):
    child = launched(Session.objects.create(project=project, status="running", activity="working"))
    child.prompts.create(kind="boot", text="Work.", label="Work")
    was_connected, looks = [], itertools.count()

    def is_cancelled():
        was_connected.append(connection.connection is not None)
        return next(looks) > 0

    found = leading.wait([child.pk, 404], for_all=True, timeout_s=600, is_cancelled=is_cancelled)

    assert {one: seen.state for one, seen in found.items()} == {child.pk: "running", 404: "cancelled"}
    assert was_connected == [False, False]
