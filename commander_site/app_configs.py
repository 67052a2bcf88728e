"""The site's own AppConfigs. They are not in `apps.py`, since a wheel has a folder named `apps` here."""

from django.apps import AppConfig
from django.contrib import admin
from django.contrib.admin import apps as admin_apps


class AdminConfig(admin_apps.SimpleAdminConfig):
    default_site = "unfold.sites.UnfoldAdminSite"


class CommanderConfig(AppConfig):
    name = "commander_site"
    wires_only_the_ledger = False  # set for `commander usage`

    def ready(self) -> None:
        if self.wires_only_the_ledger:
            from commander_site import ledger_wiring

            ledger_wiring.install()
            return
        admin.autodiscover()  # the wiring imports admin modules that replace Django's own pages

        from commander_site import wiring

        wiring.install()
