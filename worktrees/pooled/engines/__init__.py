"""Podman, Docker and Kubernetes, each through its own command-line client on the server's machine."""

from core.models import Pool
from worktrees.pooled.engines.containers import ContainerEngine
from worktrees.pooled.engines.engine import Engine
from worktrees.pooled.engines.kubernetes import KubernetesEngine


def of(pool: Pool) -> Engine:
    return KubernetesEngine(pool) if pool.engine == Pool.Engine.KUBERNETES else ContainerEngine(pool)
