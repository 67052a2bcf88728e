from django.apps import AppConfig


class InboxConfig(AppConfig):
    name = "inbox"

    def ready(self) -> None:
        from claude_code import approvals
        from core import services
        from inbox import cards, held_requests, keeper
        from inbox.notifications import dispatch
        from sessions_app import hook_server, watch
        from sessions_app.launch import parts

        for name in held_requests.KINDS:
            cards.register(cards.Kind(name, act=held_requests.act, check=held_requests.check))
        parts.register(held_requests.launch_part)
        hook_server.register(approvals.EVENT, held_requests.on_request)
        watch.register_hold(cards.holds)
        services.register(keeper.Keeper().running)
        services.register(dispatch.Dispatcher().running)
