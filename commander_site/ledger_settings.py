"""For `commander usage`, which needs few apps. Loading them all would double its start-up time."""

from commander_site.settings import *  # noqa: F403

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "knox",
    "core",
    "transcripts",
    "usage",
]
