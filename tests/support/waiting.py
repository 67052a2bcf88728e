import time

SHORTEST_PAUSE_S = 0.02
LONGEST_PAUSE_S = 0.4
PAUSE_PER_CHECK = 15  # times as long as the check took, so that waiting leaves the cores to the other tests


def wait_for(condition, what, timeout=30):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    while True:
        asked_at = time.monotonic()
        if value := condition():
            return value
        if asked_at > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}")
        pause = PAUSE_PER_CHECK * (time.monotonic() - asked_at)
        time.sleep(min(max(pause, SHORTEST_PAUSE_S), LONGEST_PAUSE_S))
