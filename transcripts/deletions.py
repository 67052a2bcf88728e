"""What deleting an account does to the scanner's rows."""

from core.deletion import Consequence, Declaration, Dependants, Unlisted

DECLARATIONS: list[Declaration] = [
    Dependants(
        "transcripts.ScannedRoot.account",
        Consequence.BROKEN,
        "Transcript folders that are no longer read for it",
        name=lambda root: root.path,
    ),
    Unlisted(["transcripts.TranscriptFile.account"], because="listed as conversations"),
]
