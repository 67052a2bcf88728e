"""Queries that are written once, and values that are made again only when their rows differ."""

from core import kept_queries
from core.models import Project


def test_a_query_is_written_once_for_its_arguments_and_asked_each_time(db):
    written = []

    @kept_queries.rows_of
    def paths_of(name):
        written.append(name)
        return Project.objects.filter(name=name).values_list("path")

    assert paths_of("shop") == []
    Project.objects.create(name="shop", path="/srv/shop")

    assert (paths_of("shop"), paths_of("100%'")) == ([("/srv/shop",)], [])
    assert written == ["shop", "100%'"]


def test_a_query_that_can_match_nothing_has_no_rows(db):
    assert kept_queries.rows_of(lambda ids: Project.objects.filter(pk__in=ids))(frozenset()) == []


def test_one_row_in_any_query_is_enough(db):
    is_there = kept_queries.any_of(lambda: Project.objects.filter(name="other"), Project.objects.all)
    assert not is_there()

    Project.objects.create(name="shop", path="/srv/shop")

    assert is_there()


def test_a_value_is_kept_until_its_rows_differ():
    rows, made = {"a": 1}, []
    derived = kept_queries.Derived(rows.get, lambda key: made.append(key) or rows[key])

    assert [derived.get("a") for _ in range(5)] == [1] * 5
    assert len(made) == 2
    rows["a"] = 2
    assert derived.get("a") == 2


def test_a_value_is_not_kept_if_a_write_came_between_it_and_its_rows():
    values = iter(["written and then undone", "right", "right"])
    derived = kept_queries.Derived(lambda key: "the same rows", lambda key: next(values))

    assert [derived.get("a") for _ in range(5)][1:] == ["right"] * 4
