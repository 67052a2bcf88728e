from django.apps import AppConfig


class TranscriptsConfig(AppConfig):
    name = "transcripts"

    def ready(self) -> None:
        from core import services
        from transcripts import outlines
        from transcripts.keeping import archive, following, sweeps
        from transcripts.scanning import indexer, limits, readers  # noqa: F401
        from transcripts.search import indexing

        for work in (outlines.Outliner(), indexing.Indexer(), archive.Archiver(), *sweeps.SWEEPS):
            readers.register(work)
        readers.register(following.COPIES)
        services.register(indexer.running, first=True)
