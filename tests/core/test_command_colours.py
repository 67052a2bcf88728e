import io

import pytest
from django.core.management.base import CommandError

from common.errors import Conflict
from core.commands import ServiceCommand


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Remarking(ServiceCommand):
    def handle(self, *args, **options):
        self.stderr.write("A remark.")
        raise Conflict("A refusal.")


def test_only_the_error_that_ends_a_command_is_red():
    terminal = Terminal()
    command = Remarking(stderr=terminal, force_color=True)

    with pytest.raises(CommandError) as ending:
        command.execute(force_color=False, no_color=False, skip_checks=True)
    command.stderr.write(str(ending.value))  # as Django does with it

    assert terminal.getvalue() == "A remark.\n\x1b[31;1mA refusal.\n\x1b[0m"
