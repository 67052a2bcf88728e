"""The scorecard in admin: its panel in a persona's editor, its own page, and the sessions behind a figure."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string

from common.errors import Refusal
from core.models import Conversation, Project
from personas.models import Persona
from scorecards import charts, columns, figures, outcomes
from scorecards.columns import COLUMNS, Cell, Column
from scorecards.outcomes import SessionOutcome
from sessions_app.models import Session

PANEL_ROWS = 2
PAGE_SIZE = 50


class FigureForm(forms.Form):
    """Names the sessions behind one figure of the table or the chart."""

    figure = forms.ChoiceField(choices=[(column.key, column.title) for column in COLUMNS])
    version = forms.IntegerField()
    model = forms.CharField(required=False, strip=False)
    since = forms.IntegerField(required=False)
    until = forms.IntegerField(required=False)


@dataclass(frozen=True)
class TableRow:
    row: figures.ScorecardRow
    cells: list[tuple[Column, Cell]]


@dataclass(frozen=True)
class ListedSession:
    outcome: SessionOutcome
    title: str
    link: str
    project: str
    cost: str
    time: str


def _read(persona: Persona) -> tuple[list[SessionOutcome], dict[str, Any]]:
    """The outcomes, and what every template needs. Bad prices must not take the editor down."""
    context = {"original": persona, "columns": COLUMNS, "caution": figures.CAUTION, "enough": figures.ENOUGH}
    try:
        return outcomes.of(persona), context
    except Refusal as refusal:
        return [], {**context, "problem": str(refusal)}


def _table(rows: list[figures.ScorecardRow]) -> list[TableRow]:
    return [TableRow(row, [(column, column.cell(row)) for column in COLUMNS]) for row in rows]


def panel(persona: Persona) -> str:
    found, context = _read(persona)
    rows = figures.rows(found)
    context |= {"table": _table(rows[:PANEL_ROWS]), "more": max(len(rows) - PANEL_ROWS, 0)}
    return render_to_string("admin/scorecards/panel.html", context)


def _page(request: HttpRequest, template: str, title: str, context: dict[str, Any]) -> HttpResponse:
    context = {**admin.site.each_context(request), "opts": Persona._meta, "title": title, **context}
    return render(request, f"admin/scorecards/{template}.html", context)


def scorecard(request: HttpRequest, persona_id: str) -> HttpResponse:
    persona = get_object_or_404(Persona, pk=persona_id)
    found, context = _read(persona)
    versions = list(persona.history.defer("prompt").order_by("version"))
    context |= {"table": _table(figures.rows(found)), "chart": charts.of(found, versions) if found else None}
    return _page(request, "scorecard", f"Scorecard of {persona}", context)


def sessions(request: HttpRequest, persona_id: str) -> HttpResponse:
    persona, form = get_object_or_404(Persona, pk=persona_id), FigureForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    asked = form.cleaned_data
    found, context = _read(persona)
    found = [one for one in found if one.record.prompt_version == asked["version"]]
    if "model" in request.GET:
        found = [one for one in found if one.model == asked["model"]]
    if asked["since"] is not None and asked["until"] is not None:
        found = [one for one in found if asked["since"] <= one.record.started_at.timestamp() < asked["until"]]
    column = next(column for column in COLUMNS if column.key == asked["figure"])
    page = Paginator([one for one in reversed(found) if column.has(one)], PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    context |= {
        "asked": asked,
        "column": column,
        "cell": column.cell(figures.of(found)),
        "page": page,
        "listed": _listed(list(page), with_children=column.key == "cost"),
    }
    return _page(request, "sessions", f"Sessions of {persona} v{asked['version']}", context)


def _listed(shown: list[SessionOutcome], *, with_children: bool) -> list[ListedSession]:
    titles = dict(Session.objects.filter(pk__in=[one.session_id for one in shown]).values_list("pk", "title"))
    projects = dict(Project.objects.values_list("pk", "name"))
    kept = Conversation.objects.filter(pk__in=[one.conversation_id for one in shown], outline__isnull=False)
    readable = set(kept.values_list("pk", flat=True))
    listed = []
    for one in shown:
        link = f"history/{one.conversation_id}" if one.conversation_id in readable else ""
        usd = (one.cost_with_children if with_children else one.cost).usd
        listed.append(
            ListedSession(
                one,
                title=titles.get(one.session_id, f"Session {one.session_id} (deleted)"),
                link=f"sessions/{one.session_id}" if one.session_id in titles else link,
                project=projects.get(one.record.project_id, "A deleted project"),
                cost="no price" if usd is None else columns.dollars(usd),
                time=columns.duration(one.working_s),
            )
        )
    return listed
