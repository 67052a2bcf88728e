import pytest

from tests.pools.engines import Kubernetes, Podman


@pytest.fixture
def podman():
    yield (engine := Podman())
    engine.clear()


@pytest.fixture
def kubernetes():
    yield (engine := Kubernetes())
    engine.clear()


@pytest.fixture(params=["podman", "kubernetes"])
def real(request):
    """Each of the real engines."""
    return request.getfixturevalue(request.param)
