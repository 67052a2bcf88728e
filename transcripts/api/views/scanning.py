"""The scanner's routes."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from transcripts.api.serializers import TranscriptStatsSerializer
from transcripts.scanning import statistics


class TranscriptStatsView(Guarded):
    reads = roles.REJOIN

    @extend_schema(responses=TranscriptStatsSerializer)
    def get(self, request: Request) -> Response:
        """The transcripts on disk by kind, and what could not be read."""
        return Response(TranscriptStatsSerializer(statistics.gather()).data)
