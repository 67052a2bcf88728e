import pytest

from tests.pools.engines import Kubernetes, Podman
from tests.pools.pooled import Pooled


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


@pytest.fixture
def pooled(real, commander):
    with Pooled(commander, real).reaching_the_model() as pooled:
        yield pooled
    commander.kill()  # or it would bring back what the engine's fixture clears
