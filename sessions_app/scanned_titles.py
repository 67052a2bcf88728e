"""The scanner's work that changes conversations' titles, which their sessions then take."""

from collections.abc import Sequence

from sessions_app import naming
from transcripts import outlines
from transcripts.scanning.readers import Found, Sweep
from transcripts.search import reindexing

MASKING_EVERY_S = 2.0


class TitleExtractor(outlines.OutlineExtractor):
    def store(self, batch: Sequence[Found[outlines.Notes]]) -> None:
        naming.follow_titles(outlines.store(batch))


def mask_again() -> object:
    naming.follow_titles(reindexing.begin_masking())
    return reindexing.go_on_masking()


MASKING_SWEEP = Sweep("masking", mask_again, lambda: MASKING_EVERY_S)
