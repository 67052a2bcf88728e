from django.apps import AppConfig


class InboxConfig(AppConfig):
    name = "inbox"

    def ready(self) -> None:
        from claude_code.hooks import approvals
        from core import background
        from inbox import cards, held_requests, keeper
        from inbox.notifications import dispatch
        from sessions_app import hook_server
        from sessions_app.launch import parts
        from sessions_app.monitoring import watch

        for name in held_requests.KINDS:
            cards.register(cards.Kind(name, act=held_requests.act, check=held_requests.check))
        parts.register(held_requests.launch_part)
        hook_server.register(approvals.EVENT, held_requests.on_request)
        watch.register_hold(cards.holds)
        background.register(keeper.Keeper().running)
        background.register(dispatch.Dispatcher().running)
