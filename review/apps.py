from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from core import deletion
        from core.models import Project
        from review import launching, removal
        from sessions_app.launch import workplace

        workplace.register(launching)
        deletion.guard(Project, removal.release_project)
