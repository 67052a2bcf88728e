import io

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command


def remarks(*arguments):
    errors = io.StringIO()
    call_command("token", *arguments, stdout=io.StringIO(), stderr=errors)
    return errors.getvalue()


def test_it_says_what_it_does_to_the_user_and_makes_no_twin(seeded):
    assert remarks("carol", "--role", "admin") == "Created the admin carol.\n"
    assert remarks("carol") == remarks("carol", "--role", "admin") == ""
    assert "The role was admin" in remarks("carol", "--role", "viewer")
    with pytest.raises(CommandError, match="only in case"):
        remarks("Carol")
    assert User.objects.count() == 1
