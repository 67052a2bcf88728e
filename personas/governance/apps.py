from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "personas.governance"
    verbose_name = "Personas"
