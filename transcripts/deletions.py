"""What deleting an account does to the scanner's rows."""

from core import deletion
from core.deletion import Dependants, Outcome

deletion.register(
    Dependants(
        "transcripts.ScannedRoot.account",
        Outcome.BROKEN,
        "Transcript folders that are no longer read for it",
        name=lambda root: root.path,
    )
)
deletion.leave_unlisted("transcripts.TranscriptFile.account", because="listed as conversations")
