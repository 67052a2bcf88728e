from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "personas"

    def ready(self) -> None:
        from core import startup
        from personas import factory

        startup.register_seed(factory.seed)
