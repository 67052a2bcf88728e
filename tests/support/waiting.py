import time

LONGEST_PAUSE_S = 0.12  # a request every 20 ms would take half a core from the other tests


def wait_for(condition, what, timeout=30):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE_S)
    return value
