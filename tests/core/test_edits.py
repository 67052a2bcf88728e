from hypothesis import given, settings
from hypothesis import strategies as st

from core.edits import Clash, merge

KEYS = st.sampled_from("abc")
FLAT = st.dictionaries(KEYS, st.integers(0, 2))
NESTED = st.dictionaries(KEYS, st.integers(0, 2) | FLAT)
quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)


@quick
@given(NESTED, NESTED)
def test_when_only_one_side_changed_or_both_agree_that_side_wins(before, after):
    for typed, stored in ((before, after), (after, before), (after, after)):
        merged = merge(loaded=before, typed=typed, stored=stored)
        assert (merged.values, merged.clashes) == (after, [])


@quick
@given(NESTED, NESTED, NESTED)
def test_the_two_people_may_swap_places_once_each_clash_goes_to_the_same_one(loaded, mine, theirs):
    my_view = merge(loaded=loaded, typed=mine, stored=theirs)
    clashes = {clash.path for clash in my_view.clashes}
    assert {clash.path for clash in merge(loaded=loaded, typed=theirs, stored=mine).clashes} == clashes
    their_view = merge(loaded=loaded, typed=theirs, stored=mine, dropped=clashes)
    assert (their_view.values, their_view.clashes) == (my_view.values, [])


def test_editing_a_row_that_was_removed_is_a_clash():
    merged = merge(loaded={"row": {"a": 1}}, typed={"row": {"a": 2}}, stored={})
    assert merged.clashes == [Clash(("row",), stored=None, typed={"a": 2})]
