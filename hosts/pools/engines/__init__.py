"""Podman, Docker and Kubernetes, each through its own command-line client on the server's machine."""

from core.models import Pool
from hosts.pools.engines.containers import ContainerEngine
from hosts.pools.engines.engine import Engine
from hosts.pools.engines.kubernetes import KubernetesEngine


def of(pool: Pool) -> Engine:
    return KubernetesEngine(pool) if pool.engine == Pool.Engine.KUBERNETES else ContainerEngine(pool)
