from django.apps import AppConfig


class AutomationConfig(AppConfig):
    name = "automation"

    def ready(self) -> None:
        from automation import following, local_access, meters, polling, runs
        from automation.caps import asking, pauses
        from claude_code import pausing, status_line
        from core import services
        from inbox import cards, held_requests
        from sessions_app import ending, hook_server
        from sessions_app.launch import parts

        cards.register(cards.Kind(asking.KIND, act=asking.act, check=asking.check))
        parts.register(pauses.launch_part)
        hook_server.register(pausing.EVENT, pauses.on_checkpoint)
        hook_server.register(status_line.EVENT, meters.on_status_line)
        parts.register(polling.launch_part)
        ending.register_undo(polling.UNDO, polling.take_back)
        held_requests.register_deputy(runs.deny_if_unattended)
        services.register(local_access.running)
        services.register(pauses.Warden().running)
        services.register(following.Follower().running)
