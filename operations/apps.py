from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"

    def ready(self) -> None:
        from core import background, scrubbing
        from operations import ownership
        from operations.doctor import versions
        from operations.purge import erasing
        from transcripts.keeping import purging

        import_module("operations.invites")  # declares a setting
        background.register(ownership.heartbeat)
        background.register(versions.running)
        purging.register(purging.Eraser(prepare=erasing.stop_sessions, erase=erasing.erase))
        scrubbing.register_busy_check(erasing.is_an_agent_busy)
