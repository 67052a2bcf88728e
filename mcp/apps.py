from django.apps import AppConfig


class McpConfig(AppConfig):
    name = "mcp"
    verbose_name = "Personas"

    def ready(self) -> None:
        from core import background, deletion
        from mcp import bindings, entitlements, servers, tokens
        from personas import sections
        from personas.governance import sections as manifest
        from vault.models import Integration, VaultEntry

        sections.register(bindings.SECTION)
        manifest.register(entitlements.SECTION)
        deletion.guard(VaultEntry, servers.release_credential)
        deletion.guard(Integration, servers.release_credential)
        background.register(tokens.revoker.running)
