from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "personas"

    def ready(self) -> None:
        from core import startup
        from personas import bindings, factory, layers, sections

        for section in (layers.SECTION, bindings.SKILLS, bindings.FLEET):
            sections.register(section)
        startup.register_seed(factory.seed)
