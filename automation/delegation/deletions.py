"""What other deletions do to verdicts, and to the records of a parent's calls."""

from core.deletion import Declaration, Unlisted

DECLARATIONS: list[Declaration] = [
    Unlisted(
        ["delegation.Verdict.session", "delegation.ParentCall.child"], because="it is part of its session"
    ),
    Unlisted(
        ["delegation.Verdict.prompt", "delegation.ParentCall.prompt"],
        because="only a prompt that never arrived can be removed",
    ),
]
