import pytest
from django.contrib.auth.models import User

from core import roles
from core.models import Project
from tests.support import repositories


@pytest.fixture
def project(seeded, tmp_path):
    return Project.objects.create(name="shop", path=str(tmp_path))


@pytest.fixture
def ann(seeded):
    user = User.objects.create(username="ann")
    roles.set_role(actor="test", user=user, role="operator")
    return user


@pytest.fixture
def repository(lab):
    """The lab's project, as a git repository with one commit."""
    return repositories.init(lab.project, {"README.md": "A shop.\n"})
