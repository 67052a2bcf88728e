from django.apps import AppConfig


class ArtifactsConfig(AppConfig):
    name = "artifacts"

    def ready(self) -> None:
        from artifacts import capture, upkeep
        from artifacts.screenshots import tagger
        from core import background
        from transcripts.scanning import readers

        readers.register(capture.Capturer())
        readers.register(readers.Sweep("artifacts", upkeep.RootsWatch(), lambda: upkeep.CHECK_ROOTS_EVERY_S))
        background.register(tagger.loop.running)
