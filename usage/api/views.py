import functools
import threading
from datetime import date
from typing import Any, NamedTuple

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from core import accounts, roles
from core.api.conventions import AnyAcceptHeader, Guarded, whole_list
from core.models import Account
from transcripts.api.serializers import ScanProgressSerializer
from transcripts.scanning import progress
from usage import export, freshness, model_suggestions, options, reports, windows
from usage.api import serializers

_one_at_a_time = threading.Lock()


class UsageQuery(NamedTuple):
    days: int
    timezone: str
    account_id: int | None
    month: date | None

    def span(self) -> reports.Span:
        zone = options.time_zone(self.timezone)
        return reports.Span(days=self.days, zone=zone, account_id=self.account_id, month=self.month)


@functools.lru_cache(maxsize=16)
def cached_report(query: UsageQuery, state: object) -> Any:
    return dict(serializers.UsageReportSerializer(reports.report(query.span())).data)


class UsageView(Guarded):
    reads = roles.ANALYSE

    def query(self) -> UsageQuery:
        asked = self.parsed(serializers.UsageQuerySerializer)
        month = date.fromisoformat(f"{asked['month']}-01") if "month" in asked else None
        timezone = asked.get("timezone") or options.TIME_ZONE.get()
        return UsageQuery(asked["days"], timezone, asked.get("account"), month)


class StatsView(UsageView):
    @extend_schema(parameters=[serializers.UsageQuerySerializer], responses=serializers.UsageReportSerializer)
    def get(self, request: Request) -> Response:
        """Tokens and their list price, by day, hour, month, model, project, persona, account and person.

        `days` includes today. `month=2026-09` asks for that calendar month instead.
        """
        query = self.query()
        state = freshness.state()
        with _one_at_a_time:
            return Response(cached_report(query, state))


class CsvExportView(UsageView):
    content_negotiation_class = AnyAcceptHeader

    @extend_schema(
        parameters=[serializers.UsageQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR}
    )
    def get(self, request: Request) -> HttpResponse:
        """A row for each day, model, project, persona, account and person.

        Side requests have rows of their own. A cell that starts like a formula gets a leading `'`.
        """
        span = self.query().span()
        return HttpResponse(
            export.as_csv(span).encode("utf-8-sig"),  # without the mark, Excel misreads names
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="usage-{span.since}-to-{span.until}.csv"'},
        )


class WindowView(UsageView, GenericAPIView[Account]):
    @extend_schema(responses=serializers.UsageMetersSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each account's rolling five-hour and seven-day windows."""
        return whole_list(
            serializers.UsageMetersSerializer, map(windows.of_account, accounts.usable_by(self.user))
        )


class ProgressView(UsageView):
    @extend_schema(responses=ScanProgressSerializer)
    def get(self, request: Request) -> Response:
        """Reports a running scan, and never starts one."""
        return Response(ScanProgressSerializer(progress.current()).data)


class ModelsView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=serializers.ModelNamesSerializer)
    def get(self, request: Request) -> Response:
        """Models to suggest. A persona may name any model."""
        return Response(serializers.ModelNamesSerializer({"results": model_suggestions.suggested()}).data)
