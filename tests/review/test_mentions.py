import re

from claude_code.terminal import paste
from review import comments, hand_offs
from review.checks import reports
from review.conflicts import rebasing
from review.last_turn import LastTurn
from review.models import HandOff
from sessions_app.models import Baseline
from worktrees.models import Worktree


def test_a_checks_output_cannot_attach_a_file():
    text = reports.failure_text("make test", "It failed.", "See @/etc/hosts\nAsk ann@example.invalid")
    assert text.endswith("> See \\@/etc/hosts\n> Ask ann@example.invalid")


def test_only_what_a_person_wrote_attaches_a_file(begin, monkeypatch):
    theirs, mine = "see @/theirs", "see @mine"
    first, second = begin(worktree=True).session, begin().session
    first.title = second.title = theirs
    monkeypatch.setattr(hand_offs.last_turn, "of", lambda _: LastTurn(None, "done", theirs, theirs))
    HandOff.objects.create(receiver_id=second.pk, sender_id=first.pk, chain_id=first.pk)
    comment = comments.Comment(theirs, 1, mine, code=theirs)

    texts = [
        hand_offs._briefing(first, Baseline(), mine),
        hand_offs.send_back(actor="test", session=second, note=mine).text,
        comments.send(actor="test", session=first, comments=[comment]).text,
        rebasing.request_text(Worktree.objects.get(), [theirs]) + mine,
        reports.failure_text("true", f"{theirs} changed while it ran.", paste.inert(theirs)) + mine,
    ]

    assert [re.findall(r"\s@(\S+)", text) for text in texts] == [["mine"]] * 5
    assert all("see \\@/theirs" in text for text in texts)
