import gc

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db.models.signals import post_migrate
from rest_framework.test import APIClient

from automation.budgets import counting
from core import roles, startup, transactions
from tests.support.commander import Commander
from tests.support.gitea import running as running_gitea
from tests.support.lab import Lab
from transcripts import stored_secrets
from usage import windows
from usage.api.views import cached_report


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="also run the long tests")
    parser.addoption("--engines", action="store_true", help="also try the engines of scripts/test-hosts")
    parser.addoption("--ssh", action="store_true", help="also try the OpenSSH of scripts/test-hosts")
    parser.addoption("--installed", metavar="PROGRAM", help="also try this installed `commander`")
    parser.addoption("--cloned", metavar="FOLDER", help="also try scripts/run in this prepared clone")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if item.get_closest_marker("engines") or item.get_closest_marker("ssh"):
            item.add_marker(pytest.mark.xdist_group(_lane_of(item)))
    wanted = {
        name: config.getoption(f"--{name}") for name in ("soak", "installed", "cloned", "engines", "ssh")
    }
    left_out = [
        item for item in items if any(item.get_closest_marker(name) for name in wanted if not wanted[name])
    ]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def _lane_of(item):
    """An engine's tests take turns, since each clears the engine. The three lanes run side by side."""
    if item.get_closest_marker("ssh"):
        return "ssh"
    named = [*item.fixturenames, *(item.callspec.params.values() if hasattr(item, "callspec") else ())]
    return "kubernetes" if "kubernetes" in named else "podman"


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


@pytest.fixture
def make_commander(lab):
    """Makes a Commander that has not started yet."""
    made = []

    def make(**options):
        made.append(Commander(lab, **options))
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
    """Seeds once, and not for each test: after the last app's permissions are made, as a flush also does."""
    post_migrate.connect(seed, sender=[app for app in apps.get_app_configs() if app.models_module][-1])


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
