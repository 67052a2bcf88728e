"""What deleting an account does to the scanner's rows."""

from core.deletion import Declaration, Dependants, Outcome, Unlisted

DECLARATIONS: list[Declaration] = [
    Dependants(
        "transcripts.ScannedRoot.account",
        Outcome.BROKEN,
        "Transcript folders that are no longer read for it",
        name=lambda root: root.path,
    ),
    Unlisted(["transcripts.TranscriptFile.account"], because="listed as conversations"),
]
