"""Which turn a response counts for."""

import uuid
from datetime import datetime

import pytest

from core import accounts
from core.models import Project
from sessions_app import turn_costs
from sessions_app.models import Launch, Session, Turn
from tests.support.billing import Folder, new_id, reply
from transcripts.scanning import scanner
from usage.models import LedgerEntry

MINUTE = "2026-12-01T10:00:{}+00:00"


@pytest.fixture
def costs_of(seeded, tmp_path):
    """Takes each turn's first and last second, and each response's. Gives the turns' responses, by cost."""
    session = Session.objects.create(project=Project.objects.create(name="project", path=str(tmp_path)))
    launch = Launch.objects.create(id=uuid.uuid4(), session=session, state="ended", cwd=tmp_path)
    folder, name = Folder(tmp_path / "default", accounts.default()), new_id()

    def count(spans, responses, *, has_ms=True):
        folder.write(*(reply(at=MINUTE.format(at), input_tokens=1000) for at in responses), name=name)
        scanner.scan(first_only=True)
        if not has_ms:
            LedgerEntry.objects.update(ms=0)
        turns = [
            Turn.objects.create(
                session=session,
                launch=launch,
                key=first,
                conversation_id=name,
                end_offset=1,
                started_at=datetime.fromisoformat(MINUTE.format(first)),
                ended_at=datetime.fromisoformat(MINUTE.format(last)),
            )
            for first, last in spans
        ]
        costs = list(turn_costs.of(turns).values())
        return [round(cost / min(filter(None, costs))) for cost in costs]

    return count


def test_turns_within_one_second_each_have_their_own_responses(costs_of):
    spans = [("04.900", "05.200"), ("05.300", "05.500"), ("05.600", "07.100")]
    responses = ["05.200", "05.400", "05.500", "05.700", "06.000", "07.100"]

    assert costs_of(spans, responses) == [1, 2, 3]


def test_a_request_between_turns_counts_only_in_a_turns_last_second(costs_of):
    spans = [("01.000", "02.100"), ("09.000", "09.500")]

    assert costs_of(spans, ["00.500", "02.100", "02.900", "03.000", "09.500", "10.000"]) == [2, 1]


def test_an_entry_of_whole_seconds_counts_for_the_first_turn_in_its_second(costs_of):
    spans = [("01.400", "02.300"), ("02.400", "03.500")]

    assert costs_of(spans, ["01.900", "02.300", "03.500"], has_ms=False) == [2, 1]
