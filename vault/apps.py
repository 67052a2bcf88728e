from django.apps import AppConfig


class VaultConfig(AppConfig):
    name = "vault"
    verbose_name = "Secrets"

    def ready(self) -> None:
        from core import background
        from vault.integrations import health

        background.register(health.refresher.running)
