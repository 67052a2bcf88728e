"""What deleting a persona, a project or a session does to scorecards and blame."""

from core.deletion import Consequence, Declaration, Dependants, Unlisted

DECLARATIONS: list[Declaration] = [
    Dependants(
        "scorecards.SessionRecord.persona",
        Consequence.CHANGED,
        "Sessions of its scorecard, which no later persona inherits",
        name=None,
    ),
    Dependants(
        "scorecards.CommitRecord.project",
        Consequence.DELETED,
        "Records of commits, by which blame finds the session behind a line",
        name=None,
    ),
    Unlisted(["scorecards.WrittenLines.commit"], because="they are a part of their commit's record"),
    Unlisted(
        [
            *(f"scorecards.SessionRecord.{name}" for name in ("session_id", "persona_slug", "project_id")),
            *("scorecards.Author.session_id", "scorecards.TurnRecord.host_id"),
        ],
        because="scorecards and blame stay as they were",
    ),
]
