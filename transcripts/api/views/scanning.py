"""The scanner's routes."""

# ruff: noqa: N815  (these routes answer in camelCase)
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from transcripts.scanning import progress, statistics


class ProblemKindSerializer(serializers.Serializer[statistics.ProblemKind]):
    kind = serializers.CharField()
    count = serializers.IntegerField()
    meaning = serializers.CharField()


class TroubledFileSerializer(serializers.Serializer[statistics.TroubledFile]):
    path = serializers.CharField()
    summary = serializers.CharField()


class ScanProblemsSerializer(serializers.Serializer[statistics.Problems]):
    kinds = ProblemKindSerializer(many=True)
    fileCount = serializers.IntegerField(source="file_count")
    files = TroubledFileSerializer(many=True, help_text=f"The worst {statistics.MOST_LISTED}.")


class FanOutSerializer(serializers.Serializer[statistics.Band]):
    subagents = serializers.CharField()
    conversations = serializers.IntegerField()


class TranscriptStatsSerializer(serializers.Serializer[statistics.Statistics]):
    total = serializers.IntegerField()
    bytes = serializers.IntegerField()
    primary = serializers.IntegerField()
    subagent = serializers.IntegerField()
    unknown = serializers.IntegerField()
    unknownPct = serializers.FloatField(source="unknown_pct")
    alertPct = serializers.FloatField(source="alert_pct")
    alert = serializers.BooleanField()
    unknownExamples = serializers.ListField(child=serializers.CharField(), source="unknown_examples")
    fanOut = FanOutSerializer(many=True, source="fan_out")
    maxFanOut = serializers.IntegerField(source="max_fan_out")
    problems = ScanProblemsSerializer()


class ScanProgressSerializer(serializers.Serializer[progress.Progress]):
    running = serializers.BooleanField()
    stage = serializers.CharField(help_text="usage, index or files; empty when nothing runs.")
    description = serializers.CharField(source="label")
    percent = serializers.IntegerField()
    filesDone = serializers.IntegerField(source="files_done")
    filesTotal = serializers.IntegerField(source="files_total")
    bytesDone = serializers.IntegerField(source="bytes_done")
    bytesTotal = serializers.IntegerField(source="bytes_total")


class TranscriptStatsView(Guarded):
    reads = roles.REJOIN

    @extend_schema(responses=TranscriptStatsSerializer)
    def get(self, request: Request) -> Response:
        """The transcripts on disk by kind, and what could not be read."""
        return Response(TranscriptStatsSerializer(statistics.gather()).data)
