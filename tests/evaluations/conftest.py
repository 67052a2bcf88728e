import pytest

from core.models import Project
from tests.support import repositories


@pytest.fixture
def repository(lab):
    return repositories.init(lab.project, {"README.md": "A shop.\n"})


@pytest.fixture
def project(seeded, tmp_path):
    folder = repositories.init(tmp_path / "shop", {"README.md": "A shop.\n"})
    return Project.objects.create(name="shop", path=str(folder))
