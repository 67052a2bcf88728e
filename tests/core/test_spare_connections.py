"""The server's SQLite connections, which go on to the next thread."""

import pytest
from django.db import OperationalError

from commander_site.database import database_settings
from commander_site.sqlite import base


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    defaults = {"TIME_ZONE": None, "CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": False, "AUTOCOMMIT": True}

    def new():
        wrapper = base.DatabaseWrapper(database_settings("", tmp_path) | defaults, alias="spare")
        wrapper.ensure_connection()
        return wrapper

    with django_db_blocker.unblock(), base.keeping_spares():
        first = new()
        first.cursor().execute("CREATE TABLE numbers AS SELECT 1 AS n UNION SELECT 2 UNION SELECT 3")
        first.close()
        yield new


def count(wrapper):
    return wrapper.cursor().execute("SELECT count(*) FROM numbers").fetchone()[0]


def test_a_closed_connection_is_used_again_without_its_old_snapshot(connect):
    reader, writer = connect(), connect()
    used, unread = reader.connection, reader.cursor().execute("SELECT n FROM numbers")
    assert unread.fetchone() == (1,)
    writer.cursor().execute("DELETE FROM numbers")
    reader.close()

    again = connect()

    assert (again.connection, count(again)) == (used, 0)


@pytest.mark.parametrize("statements", [["BEGIN", "DELETE FROM numbers"], ["SELECT nothing FROM nowhere"]])
def test_one_that_failed_or_is_in_a_transaction_is_really_closed(connect, statements):
    wrapper = connect()
    used = wrapper.connection
    try:
        for statement in statements:
            wrapper.cursor().execute(statement)
    except OperationalError:
        assert wrapper.errors_occurred
    wrapper.close()

    again = connect()

    assert again.connection is not used
    assert count(again) == 3


def test_only_a_few_are_kept(connect):
    many = [connect() for _ in range(base.MOST_SPARES + 3)]
    used = [wrapper.connection for wrapper in many]
    for wrapper in many:
        wrapper.close()

    assert sum(connect().connection in used for _ in many) == base.MOST_SPARES
