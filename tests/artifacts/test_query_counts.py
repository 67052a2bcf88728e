import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.galleries import PAGES, fill


@pytest.mark.parametrize("path", PAGES)
def test_a_page_makes_as_many_queries_for_fifty_rows_as_for_one(shop, path):
    counts = []
    for more, total in ((1, 1), (49, 50)):
        fill(shop.project, more)
        shop.client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert len(shop.client.get(path).json()["results"]) == total
        counts.append(len(queries))
    assert counts[0] == counts[1]
