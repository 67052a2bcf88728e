"""Installs django-allauth for its OAuth client alone."""

from collections.abc import Iterator
from typing import Any

from django.apps import AppConfig
from django.contrib import admin
from django.db.models import Model


class AllauthClientConfig(AppConfig):
    """allauth's client cannot be imported without this app, whose models Commander never uses.

    So they get no tables, and the database and its backups are the same with a provider and without one.
    """

    name = "allauth.account"

    def get_models(self, *args: Any, **kwargs: Any) -> Iterator[type[Model]]:
        return iter(())

    def ready(self) -> None:
        admin.site.unregister([model for model in self.models.values() if admin.site.is_registered(model)])
