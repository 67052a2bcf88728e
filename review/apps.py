from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from core import deletion, projects
        from core.models import Project
        from review import launching, moved_projects, removal
        from sessions_app.launch import workplace

        workplace.register(launching)
        projects.register_move_handler(moved_projects.follow)
        deletion.guard(Project, removal.release_project)
