from django.apps import AppConfig


class TranscriptsConfig(AppConfig):
    name = "transcripts"

    def ready(self) -> None:
        from core import background, projects
        from transcripts import outlines, stored_secrets
        from transcripts.keeping import archive, exclusions, following, sweeps
        from transcripts.scanning import indexer, limits, readers  # noqa: F401
        from transcripts.search import indexing, refreshing

        for work in (outlines.Outliner(), indexing.Indexer(), archive.Archiver()):
            readers.register(work)
        for sweep in (*refreshing.SWEEPS, *sweeps.SWEEPS):  # the last one scrubs what the others deleted
            readers.register(sweep)
        readers.register(following.COPIES)
        projects.register_move_handler(exclusions.follow_move)
        background.register(indexer.running, first=True)
        background.register(stored_secrets.Reloader().running)
