from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "personas.governance"
    verbose_name = "Personas"

    def ready(self) -> None:
        from core import background, deletion
        from personas import catalogues
        from personas.governance import library, subscriptions
        from vault.models import Integration

        catalogues.register_folders(library.folders)
        deletion.guard(Integration, subscriptions.release_integration)
        background.register(subscriptions.follower.running)
