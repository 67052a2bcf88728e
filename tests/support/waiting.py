import time


def wait_for(condition, what, timeout=30):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}")
        time.sleep(0.02)
    return value
