import contextlib
import uuid
from urllib.parse import urlsplit

import psycopg


@contextlib.contextmanager
def scratch_database(server_url):
    """The URL of a new, empty database on the same server."""
    name = f"commander_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
