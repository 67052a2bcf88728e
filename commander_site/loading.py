"""Starts Django for a command."""

import gc
import os

import django


def start_django(*, for_usage: bool = False) -> None:
    """Loads the apps and wires them together: wholly, or as far as `commander usage` needs."""
    # Set outright: a shell may carry another Django project's.
    os.environ["DJANGO_SETTINGS_MODULE"] = "commander_site.settings"
    # Loading makes many objects and little garbage. Looking for it took a third of a start.
    gc.disable()
    try:
        from commander_site.app_configs import CommanderConfig

        CommanderConfig.wires_only_the_ledger = for_usage
        django.setup()
    finally:
        gc.freeze()
        gc.enable()
