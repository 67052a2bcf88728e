"""Starts Django for a command or a worker."""

import gc

import django


def set_up_django() -> None:
    """Loading makes many objects and little garbage, and looking for that would take a third of its time."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()
