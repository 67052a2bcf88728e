import subprocess

import pytest

from core.models import Project


@pytest.fixture
def project(seeded, tmp_path):
    return Project.objects.create(name="shop", path=str(tmp_path))


@pytest.fixture
def repository(lab):
    """The lab's project, as a git repository with one commit."""
    lab.write(lab.project / "README.md", "A shop.\n")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=lab.project, env=lab.env, check=True, capture_output=True)
    return lab.project
