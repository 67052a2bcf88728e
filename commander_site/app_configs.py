"""The site's own AppConfigs. They are not in `apps.py`, since a wheel has a folder named `apps` here."""

from django.apps import AppConfig
from django.contrib import admin
from django.contrib.admin import apps as admin_apps


class AdminConfig(admin_apps.AdminConfig):
    default_site = "unfold.sites.UnfoldAdminSite"


class CommanderConfig(AppConfig):
    name = "commander_site"

    def ready(self) -> None:
        admin.autodiscover()  # the wiring imports admin modules that replace Django's own pages

        from commander_site import wiring

        wiring.install()


class LedgerConfig(AppConfig):
    """Stands in for `CommanderConfig` in `commander usage`."""

    name = "commander_site"

    def ready(self) -> None:
        from commander_site.ledger import wiring

        wiring.install()
