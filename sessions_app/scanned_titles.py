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


MASKING_SWEEP = Sweep("masking", lambda: reindexing.mask_again(naming.follow_titles), lambda: MASKING_EVERY_S)
