"""The list of evaluations, and each one's report."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from unfold.decorators import display

from automation.budgets import shared
from common.errors import Refusal
from core import diff
from core.admin.base import ServiceAdmin
from core.api.errors import in_words
from evaluations import reports, services, verdicts
from evaluations.admin import side_by_side, starting
from evaluations.admin.pages import page, to_report
from evaluations.models import Evaluation
from personas.models import Persona

STYLES = {"Better": "success", "Worse": "danger", "Running": "info", "Failed": "danger"}


@admin.register(Evaluation)
class EvaluationAdmin(ServiceAdmin):
    icon = "science"
    sidebar_group = "Personas"
    list_display = ["__str__", "persona", "variants", "outcome", "started_by", "created_at"]
    list_filter = ["persona"]
    list_select_related = ["persona"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("definition_data")

    def get_urls(self) -> list[URLPattern]:
        runs = self.admin_site.admin_view(self.runs_view)
        own = path("<int:pk>/cases/<int:case_index>/<int:repeat>/", runs, name="evaluations_evaluation_runs")
        return [own, *super().get_urls()]

    @admin.display(ordering="summary")
    def variants(self, evaluation: Evaluation) -> str:
        return evaluation.summary

    @display(label=STYLES)  # type: ignore[untyped-decorator]
    def outcome(self, evaluation: Evaluation) -> str:
        is_judged = evaluation.verdict and evaluation.state != Evaluation.State.FAILED
        return (
            evaluation.get_verdict_display() if is_judged else evaluation.get_state_display()
        ).capitalize()

    def delete_model(self, request: HttpRequest, obj: Evaluation) -> None:
        services.delete(actor=request.user, evaluation=obj)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if persona := Persona.objects.filter(pk=request.GET.get("persona", "").replace("\0", "")).first():
            return starting.view(request, persona)
        personas = Persona.objects.annotate(case_count=Count("cases")).order_by("-case_count", "sort_order")
        return page(request, "personas", "Evaluate a persona", personas=personas)

    def _evaluation(self, request: HttpRequest, pk: object) -> Evaluation:
        evaluation: Evaluation | None = self.get_object(request, str(pk))
        if evaluation is None or not self.has_change_permission(request, evaluation):
            raise Http404
        return evaluation

    def runs_view(self, request: HttpRequest, pk: int, case_index: int, repeat: int) -> HttpResponse:
        return side_by_side.view(request, self._evaluation(request, pk), case_index, repeat)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        evaluation = self._evaluation(request, object_id)
        if request.method == "POST":
            _act(request, evaluation)
            return to_report(evaluation)
        baseline, *others = variants = evaluation.definition.variants
        needed = verdicts.cases_needed(len(variants))
        return page(
            request,
            "report",
            f"{evaluation} of {evaluation.persona}",
            original=evaluation,
            evaluation=evaluation,
            report=reports.of(evaluation),
            outcome=self.outcome(evaluation),
            spent=shared.spent(evaluation.budget),
            cases_needed=needed if len(evaluation.definition.cases) < needed else None,
            offers=_offers(evaluation),
            baseline=baseline,
            edits=[
                (other, diff.side_by_side(baseline.prompt, other.prompt))
                for other in others
                if other.prompt != baseline.prompt
            ],
        )


def _offers(evaluation: Evaluation) -> list[dict[str, Any]]:
    """The variants that did better, each with what keeps it from being adopted."""
    offers = []
    for index in services.adoptable(evaluation):
        offers.append({"index": index, "variant": evaluation.definition.variants[index]})
        try:
            services.require_adoptable(evaluation, evaluation.persona, index)
        except Refusal as refusal:
            offers[-1]["obstacle"] = str(refusal)
    return offers


def _act(request: HttpRequest, evaluation: Evaluation) -> None:
    places = {str(index): index for index in range(len(evaluation.definition.variants))}
    try:
        if "_cancel" in request.POST:
            services.cancel(actor=request.user, evaluation=evaluation)
        else:
            index = places.get(request.POST.get("adopt", ""), -1)
            persona = services.adopt(actor=request.user, evaluation=evaluation, index=index)
            messages.success(request, f"{persona} is now at v{persona.prompt_version}. New launches use it.")
    except (Refusal, ValidationError) as error:
        messages.error(request, str(in_words(error)))
