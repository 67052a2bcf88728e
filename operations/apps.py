from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"

    def ready(self) -> None:
        from core import services
        from operations.doctor import versions

        import_module("operations.invites")  # declares a setting
        services.register(versions.running)
