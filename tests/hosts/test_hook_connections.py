"""A burst of hooks from one host."""

import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from claude_code.hooks import approvals, pausing, status_line
from core.models import Host
from hosts.hook_connections import SHARE, HookConnections
from tests.support.waiting import wait_for


def test_a_burst_takes_few_connections_and_starves_no_request_or_cap(transactional_db):
    turns, released, connected, held = HookConnections(), threading.Event(), [], []

    def busy():
        with turns.taking_turns(status_line.EVENT):
            connected.append(Host.objects.count())
            released.wait()

    def waits_for_a_person(event):
        with turns.taking_turns(event):
            Host.objects.count()
            connection.close()
            held.append(event)
            released.wait()
            return Host.objects.count()

    with ThreadPoolExecutor(100) as threads:
        try:
            burst = [threads.submit(busy) for _ in range(50)]
            waiting = [
                threads.submit(waits_for_a_person, one) for one in [approvals.EVENT, pausing.EVENT] * 20
            ]
            wait_for(lambda: len(held) == 40 and len(connected) >= SHARE, "each request and cap to be held")
            assert len(connected) == SHARE
        finally:
            released.set()
    assert [one.result() for one in (*burst, *waiting)] == [None] * 50 + [0] * 40
