from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "sessions_app"
    verbose_name = "Agents"

    def ready(self) -> None:
        from core import deletion, services
        from core.models import Account, Project
        from sessions_app import hook_server, prompt_queue, rows, supervisor

        deletion.guard(Project, rows.release_project)
        deletion.guard(Account, rows.release_account)
        hook_server.register("UserPromptSubmit", prompt_queue.on_prompt_submitted)
        services.register(hook_server.running)
        services.register(supervisor.running)
