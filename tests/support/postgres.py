import contextlib
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path
from urllib.parse import quote, urlsplit

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.waiting import wait_for


@contextlib.contextmanager
def scratch_database(server_url, template=None):
    """The URL of a new database on the same server. It is empty, or a copy of the template."""
    name = f"commander_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template or 'template1'}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextlib.contextmanager
def pooled(url, *, ignores_options=False):
    """The URL of the same database through a PgBouncer in transaction mode, on a unix socket.

    It resets a server connection after every transaction, so that nothing can rely on keeping one.
    """
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("pgbouncer is not installed")
    target = conninfo_to_dict(url)
    with tempfile.TemporaryDirectory(prefix="bouncer-", dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        lines = [
            "[databases]",
            "pooled = " + " ".join(f"{name}={value}" for name, value in target.items()),
            "[pgbouncer]",
            f"unix_socket_dir = {folder}",
            "auth_type = any",
            "pool_mode = transaction",
            "server_reset_query_always = 1",
            "max_client_conn = 500",
            "ignore_startup_parameters = options" if ignores_options else "",
        ]
        Path(folder, "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        with subprocess.Popen([program, "--quiet", f"{folder}/pgbouncer.ini"], user=user) as process:
            try:
                wait_for(Path(folder, ".s.PGSQL.6432").exists, "PgBouncer")
                yield f"postgres://{target['user']}@{quote(folder, safe='')}:6432/pooled"
            finally:
                process.kill()
