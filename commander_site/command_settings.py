"""For commands that show no page. The admin's modules load only if the URLs do."""

from commander_site import settings
from commander_site.settings import *  # noqa: F403

INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig" if app == "django.contrib.admin" else app
    for app in settings.INSTALLED_APPS
]
