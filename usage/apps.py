from django.apps import AppConfig


class UsageConfig(AppConfig):
    name = "usage"

    def ready(self) -> None:
        from core import one_shots, startup
        from transcripts.scanning import readers
        from usage import ledger, options, price_list  # noqa: F401

        readers.register(ledger.LedgerExtractor())
        one_shots.register(ledger.count_one_shot)
        startup.register_seed(price_list.seed)
