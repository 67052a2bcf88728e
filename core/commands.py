"""What Commander's own management commands share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from common.errors import Refusal


class ServiceCommand(BaseCommand):
    """A command that shows a service's refusal as its error. It starts without Django's system checks."""

    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> Any:
        # Django paints all of stderr red. Only the error that ends a command should be, not its remarks.
        red, self.stderr.style_func = self.stderr.style_func, None
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        finally:
            self.stderr.style_func = red
