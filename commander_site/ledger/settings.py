"""The usual settings, with only the ledger's app and those that it builds on."""

from commander_site.settings import *  # noqa: F403

INSTALLED_APPS = [
    "commander_site.app_configs.LedgerConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "knox",
    "core",
    "transcripts",
    "usage",
]
