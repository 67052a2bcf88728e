from django.apps import AppConfig, apps


class UsageConfig(AppConfig):
    name = "usage"

    def ready(self) -> None:
        from core import one_shots, startup
        from transcripts.scanning import readers
        from usage import extractor, ledger, options, price_list, side_requests  # noqa: F401

        readers.register(extractor.LedgerExtractor())
        readers.register(readers.Intake("side requests", side_requests.SpoolIntake().run))
        one_shots.register(ledger.count_one_shot)
        startup.register_seed(price_list.seed)
        if apps.is_installed("personas"):  # `commander usage` leaves it out
            from personas import descriptor
            from usage import seen_models

            descriptor.register_models(seen_models.names)
