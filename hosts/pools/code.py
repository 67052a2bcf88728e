"""Copies the node's code to a pool's host."""

import io
import tarfile

from core.models import Host
from hosts.pools import engines
from hosts.pools.engines.engine import name_of
from node.wire import catalogue

UNPACK = """
cd && rm -rf code && mkdir -p code .local/bin && tar -x -C code
printf '#!/bin/sh\\nshift; cd ~/code && exec python3 -m node\\n' >.local/bin/commander
chmod +x .local/bin/commander
"""


def copy(host: Host) -> None:
    assert host.pool
    packed, engine = io.BytesIO(), engines.of(host.pool)
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path in catalogue.code_files():
            archive.add(path, str(path.relative_to(catalogue.CODE_ROOT)))
    entrance = engine.entrance(name_of(host))[len(engine.client) :]
    engine.run(*entrance, "sh", "-ec", UNPACK, stdin=packed.getvalue())
