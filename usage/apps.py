from django.apps import AppConfig


class UsageConfig(AppConfig):
    name = "usage"

    def ready(self) -> None:
        from transcripts.scanning import readers
        from usage import ledger, options  # noqa: F401

        readers.register(ledger.LedgerExtractor())
