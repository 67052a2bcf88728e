from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts_app"

    def ready(self) -> None:
        from accounts_app import account_cards, keeper, quota, stalls
        from claude_code.hooks import status_line
        from claude_code.transcript import refusals
        from core import background
        from inbox import cards
        from inbox.keeper import register_speaker
        from sessions_app import hook_server
        from sessions_app.launch import parts
        from sessions_app.monitoring import watch

        parts.register(quota.launch_part)
        hook_server.register(status_line.EVENT, quota.on_status_line)
        hook_server.register(refusals.EVENT, stalls.on_failure)
        watch.register_hold(stalls.holds)
        cards.register(cards.Kind(account_cards.LIMIT, account_cards.answer_limit, account_cards.check_limit))
        cards.register(cards.Kind(account_cards.LOGIN, account_cards.answer_login))
        register_speaker(account_cards.spoken_for)
        background.register(keeper.Keeper().running)
