from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.db.backends.signals import connection_created
from django.db.models.signals import pre_migrate


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Workspace"

    def ready(self) -> None:
        from core import audit, scrubbing, startup, upgrades

        pre_migrate.connect(startup.create_schema, sender=self)
        pre_migrate.connect(upgrades.before_migrating, sender=self)
        connection_created.connect(scrubbing.overwrite_deleted_rows)
        user_logged_in.connect(audit.record_login)
        user_logged_out.connect(audit.record_logout)
        user_login_failed.connect(audit.record_failed_login)
