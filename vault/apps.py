from django.apps import AppConfig


class VaultConfig(AppConfig):
    name = "vault"
    verbose_name = "Secrets"

    def ready(self) -> None:
        from core import services
        from vault.integrations import health

        services.register(health.refresher.running)
