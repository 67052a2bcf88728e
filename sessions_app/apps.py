from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "sessions_app"
    verbose_name = "Agents"

    def ready(self) -> None:
        from artifacts.screenshots import sessions as screenshot_sessions
        from claude_code.launching.mcp import HEADERS_EVENT
        from core import background, deletion
        from core.models import Account, Conversation, Project
        from mcp import launching, relay, tokens
        from personas import preview
        from sessions_app import archiving, checkpoints, hook_server, naming, screenshots, services
        from sessions_app.launch import counting, ending, mcp_access, parts, previews, vault_access
        from sessions_app.monitoring import outside, supervisor
        from sessions_app.queue import prompt_queue
        from transcripts import outlines

        outlines.register_title_listener(naming.follow_titles)
        preview.register(previews.of_persona)
        screenshot_sessions.register(screenshots.owner)
        screenshot_sessions.register_message_search(screenshots.sent_with)
        deletion.guard(Project, services.release_project)
        deletion.guard(Account, services.release_account)
        deletion.guard(Conversation, services.release_conversation)
        hook_server.register("UserPromptSubmit", prompt_queue.on_prompt_submitted)
        parts.register(vault_access.part)
        hook_server.register("Vault", vault_access.answer)
        parts.register(mcp_access.part)
        hook_server.register(HEADERS_EVENT, mcp_access.headers)
        hook_server.register(relay.TOKEN_EVENT, mcp_access.relay_token)
        hook_server.register(relay.IN_USE_EVENT, mcp_access.relay_token_in_use)
        ending.register_undo(launching.UNDO, tokens.release)
        background.register(counting.receiver.running)
        background.register(hook_server.running)
        background.register(supervisor.Supervisor().running)
        background.register(checkpoints.Checkpoints().running)
        background.register(archiving.Parking().running)
        background.register(outside.Lookout().running)
