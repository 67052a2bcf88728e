from django.apps import AppConfig


class AutomationConfig(AppConfig):
    name = "automation"

    def ready(self) -> None:
        from automation import following, local_access, meters, polling, runs
        from automation.caps import cap_cards, pauses
        from claude_code.hooks import pausing, status_line
        from core import background
        from inbox import cards, held_requests
        from sessions_app import hook_server
        from sessions_app.launch import ending, parts

        cards.register(cards.Kind(cap_cards.KIND, act=cap_cards.act, check=cap_cards.check))
        parts.register(pauses.launch_part)
        hook_server.register(pausing.EVENT, pauses.on_checkpoint)
        hook_server.register(status_line.EVENT, meters.on_status_line)
        parts.register(polling.launch_part)
        ending.register_undo(polling.UNDO, polling.take_back)
        held_requests.register_deputy(runs.deny_if_unattended)
        background.register(local_access.running)
        background.register(pauses.Warden().running)
        background.register(following.Follower().running)
