"""What this app's own admin pages share."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluations.models import Evaluation


def page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context = {**admin.site.each_context(request), "opts": Evaluation._meta, "title": title, **context}
    return render(request, f"admin/evaluations/{template}.html", context)


def to_report(evaluation: Evaluation) -> HttpResponse:
    return redirect("admin:evaluations_evaluation_change", evaluation.pk)
