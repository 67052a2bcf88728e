import random

import pytest

from evaluations import services, verdicts
from evaluations.verdicts import Run


def outcomes_of(*variants):
    """Each variant is a text with a word a case and a mark a repeat: + passed, - failed, ? was left out."""
    return {
        Run(variant, case, repeat): mark == "+"
        for variant, words in enumerate(variants)
        for case, word in enumerate(words.split())
        for repeat, mark in enumerate(word)
        if mark != "?"
    }


@pytest.mark.parametrize(
    ("variants", "verdict", "winner", "p_value"),
    [
        (["- " * 6, "+ " * 6], "better", 1, 2 / 64),
        (["+ " * 6, "- " * 6], "worse", 0, 2 / 64),
        (["----- " * 5, "+++++ " * 5], "not_enough_evidence", None, 2 / 32),
        (["- " * 6, "+ " * 5 + "?"], "not_enough_evidence", None, 2 / 32),
        (["++ " * 6, "+? " * 6], "not_enough_evidence", None, 1),
        (["--- " * 7 + "+--", "+++ " * 7 + "---"], "better", 1, 4 / 256),
        (["- " * 6, "+ " * 6, "- " * 6], "not_enough_evidence", None, 4 / 64),
        (["- " * 7, "+ " * 7, "- " * 7], "better", 1, 4 / 128),
        (["- " * 7, "+ " * 7, "+ " * 7], "better", None, 4 / 128),
        (["?", "?"], "not_enough_evidence", None, 1),
    ],
)
def test_the_verdict_is_paired_by_case(variants, verdict, winner, p_value):
    judged = verdicts.judge(outcomes_of(*variants), len(variants))
    assert (judged.verdict, judged.winner) == (verdict, winner)
    assert judged.comparisons[0].p_value == pytest.approx(p_value)


@pytest.mark.parametrize("variants", range(2, 7))
def test_the_cases_that_a_verdict_needs_are_the_fewest_that_can_give_one(variants):
    def sweep(cases):
        return verdicts.judge(outcomes_of("- " * cases, *["+ " * cases] * (variants - 1)), variants).verdict

    needed = verdicts.cases_needed(variants)
    assert (sweep(needed - 1), sweep(needed)) == ("not_enough_evidence", "better")


@pytest.mark.parametrize(("variants", "cases", "repeats"), [(2, 8, 10), (2, 12, 3), (4, 10, 3)])
def test_among_equal_variants_it_names_a_winner_at_most_one_time_in_twenty(variants, cases, repeats):
    chance, evaluations, named = random.Random(20), 1000, 0
    for _ in range(evaluations):
        ease = [chance.random() for _ in range(cases)]
        runs = [run for run in services.in_turn(variants, cases, repeats) if chance.random() > 0.05]
        judged = verdicts.judge({run: chance.random() < ease[run.case] for run in runs}, variants)
        named += judged.winner is not None or judged.verdict != "not_enough_evidence"
    assert 0 < named <= evaluations * 0.05


def test_variants_take_turns_at_going_first():
    assert [run.variant for run in services.in_turn(2, 2, 2)] == [0, 1, 1, 0, 1, 0, 0, 1]
