"""What django-allauth adds to a Commander: nothing without a provider, and no table or route with one."""

import pytest

PROVIDER = {"COMMANDER_OIDC_ISSUER": "https://id.example.invalid", "COMMANDER_OIDC_CLIENT_ID": "commander"}
SURVEY = """
import sys
from django.contrib import admin
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.urls import get_resolver

User.objects.create_user("brief").delete()
print([route for _, route, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns)])
print(connection.introspection.table_names(), sorted(MigrationRecorder(connection).applied_migrations()))
print("allauth" in sys.modules)
"""


@pytest.mark.database
@pytest.mark.no_forks
def test_a_provider_changes_neither_the_database_nor_the_routes(make_commander):
    commander = make_commander()

    def survey(env):
        result = commander.run("shell", "--no-imports", "--command", SURVEY, env=commander.env | env)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    *without, is_imported = survey({})
    assert is_imported == "False"
    assert survey(PROVIDER) == [*without, "True"]
