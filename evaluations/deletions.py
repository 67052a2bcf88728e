"""What deleting a case or an evaluation does, and what other deletions do to them."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from evaluations.models import Case, Evaluation

DECLARATIONS: list[Declaration] = [
    Deletable("case", Case, "Evaluations keep their own copy of it."),
    Deletable("evaluation", Evaluation, "Its report goes. Its conversations and what they cost stay."),
    Dependants("evaluations.Case.persona", Consequence.DELETED, "Cases"),
    Dependants("evaluations.Evaluation.persona", Consequence.DELETED, "Evaluations"),
    Dependants("evaluations.Case.project", Consequence.BROKEN, "Cases, which are kept"),
    Dependants(
        "evaluations.Evaluation.owner", Consequence.BROKEN, "Evaluations under way", Q(finished_at=None)
    ),
    Unlisted(
        ["evaluations.Evaluation.account", "evaluations.Evaluation.pool", "evaluations.Trial.project"],
        because="it cannot be deleted until the evaluation has ended",
    ),
    Unlisted(["evaluations.Evaluation.budget"], because="nobody deletes a budget"),
    Unlisted(
        [
            f"evaluations.Trial.{name}"
            for name in ("evaluation", "checkout", "session_id", "claude_session_id")
        ],
        because="it is a part of its evaluation's report",
    ),
]
