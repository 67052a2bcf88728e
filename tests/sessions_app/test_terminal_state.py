"""What open terminals cost the database."""

import contextlib

from sessions_app.models import Session
from sessions_app.terminal.terminal_state import TerminalStateFeed


def test_many_terminals_share_their_queries_and_only_a_changed_one_is_told(
    project, django_assert_num_queries
):
    sessions = [Session.objects.create(project=project) for _ in range(20)]
    feed, told = TerminalStateFeed(), []
    with contextlib.ExitStack() as stack:
        for session in sessions:
            stack.enter_context(feed.watching(session.pk, lambda state, own=session: told.append(own)))
        feed.publish()
        assert told == sessions
        Session.objects.filter(pk=sessions[3].pk).update(model="another")

        for queries in (4, 4, 2):  # in the end, it only looks whether the rows have changed
            with django_assert_num_queries(queries):
                feed.publish()

    assert told == [*sessions, sessions[3]]
    with django_assert_num_queries(0):
        feed.publish()
