import gc
import os
import shutil

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models.signals import post_migrate
from rest_framework.test import APIClient

from automation.budgets import counting
from core import roles, startup, transactions
from tests.support import migrated
from tests.support.commander import Commander
from tests.support.forking import client as forking
from tests.support.gitea import running as running_gitea
from tests.support.lab import Lab
from transcripts import stored_secrets
from usage import windows
from usage.api.views import cached_report


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all of Django again


@pytest.fixture(autouse=True)
def _no_cached_usage():
    """These caches are keyed by counters, which start again with each test's database."""
    cached_report.cache_clear()
    counting.forget()
    windows._responses.cache_clear()


@pytest.fixture(autouse=True)
def _no_stored_secrets():
    """What one test stored must not be masked in the next."""
    yield
    stored_secrets.forget()


@pytest.fixture(autouse=True)
def _no_host_called_in_a_transaction(monkeypatch):
    """A running server only logs it, which fails the `commander` fixture."""
    monkeypatch.setattr(transactions.logger, "exception", lambda message, **options: pytest.fail(message))


@pytest.fixture
def lab():
    lab = Lab()
    yield lab
    lab.close()


@pytest.fixture(scope="session")
def forks(request):
    """The fork server, which spares each server and command the seconds that loading takes."""
    if request.config.getoption("--no-forks"):
        yield None
    else:
        with forking.running() as connection:
            yield connection


@pytest.fixture
def make_commander(lab, request):
    """Makes a Commander that has not started yet."""
    made = []
    forks = None if request.node.get_closest_marker("no_forks") else request.getfixturevalue("forks")

    def make(**options):
        made.append(Commander(lab, forks=forks, **options))
        return made[-1]

    yield make
    for commander in made:
        commander.close()


@pytest.fixture
def commander(make_commander):
    """A running server whose default account uses the scripted model. It must log no crash."""
    commander = make_commander().start().use_scripted_model()
    yield commander
    assert "Traceback" not in commander.output()


@pytest.fixture(scope="session")
def gitea():
    """A real Gitea. Each test makes a repository of its own in it."""
    with running_gitea() as server:
        yield server


def seed(**signal):
    startup.seed_all()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    """Starts from a copy of a migrated database.

    It is seeded once, and not for each test: after the last app's permissions are made, as a flush also does.
    """
    database = settings.DATABASES["default"]["TEST"]
    if server_url := os.environ.get("COMMANDER_TEST_DATABASE_URL"):
        database["TEMPLATE"] = migrated.postgres_template(server_url)
    else:
        shutil.copy(migrated.sqlite_file(), database["NAME"])
    post_migrate.connect(seed, sender=[app for app in apps.get_app_configs() if app.models_module][-1])


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Django must keep the copied SQLite file, which goes with the scratch folder."""
    return "COMMANDER_TEST_DATABASE_URL" not in os.environ


@pytest.fixture
def seeded(db):
    """The database in this process, as a first start leaves it."""


@pytest.fixture
def client_as(seeded):
    """`client_as("viewer")` is an in-process client, logged in with that role, for the API and admin."""

    def make(role):
        user, _ = User.objects.get_or_create(username=role)
        roles.set_role(actor="test", user=user, role=role)
        client = APIClient()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return make


@pytest.fixture
def admin(client_as):
    return client_as("admin")
