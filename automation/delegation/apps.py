from django.apps import AppConfig


class DelegationConfig(AppConfig):
    name = "automation.delegation"
