"""Routes for cases and evaluations. All are for admins, since a case has a command and hidden files."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import NotFound
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded
from core.api.idempotency import idempotent
from evaluations import cases, estimates, plans, services
from evaluations.api.serializers import (
    AdoptionSerializer,
    CaseSerializer,
    EstimateSerializer,
    EvaluationPlanSerializer,
    EvaluationSerializer,
    ListedEvaluationSerializer,
    NewEvaluationSerializer,
    TrialSerializer,
)
from evaluations.models import Case, Evaluation
from personas import registry

CASE_FIELDS = ("project_id", *cases.PORTABLE)


class PersonaCasesView(Guarded, generics.GenericAPIView[Case]):
    queryset = Case.objects.none()
    serializer_class = CaseSerializer

    @extend_schema(responses=CaseSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """A persona's cases."""
        page = self.paginate_queryset(registry.get(id).cases.select_related("project"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(responses={201: CaseSerializer})
    @idempotent(atomic=True)
    def post(self, request: Request, id: str) -> Response:
        """Adds a case. `base` may be a branch or a tag, and is saved as its commit."""
        persona = registry.get(id)
        self.refuse_fields(*CASE_FIELDS)
        case = cases.save(actor=self.user, case=Case(persona=persona, **self.parsed(CaseSerializer)))
        return Response(CaseSerializer(case).data, status=201)


class CaseViewSet(
    Guarded,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Case],
):
    """A task at one commit of a project, with the command that checks it."""

    http_method_names = WITHOUT_PUT
    queryset = Case.objects.all()
    serializer_class = CaseSerializer

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields(LOADED, *CASE_FIELDS)
        return super().partial_update(request, *args, **kwargs)

    def perform_update(self, serializer: serializers.BaseSerializer[Case]) -> None:
        assert serializer.instance
        for name, value in serializer.validated_data.items():
            setattr(serializer.instance, name, value)
        cases.save(actor=self.user, case=serializer.instance)

    def perform_destroy(self, instance: Case) -> None:
        cases.delete(actor=self.user, case=instance)


class PlanningView(Guarded):
    def plan(self, persona_id: str, form: type[EvaluationPlanSerializer]) -> plans.Plan:
        persona = registry.get(persona_id)
        self.refuse_fields(*form().fields)
        asked = self.parsed(form)
        asked.pop("budget_usd", None)
        if ids := set(asked.pop("case_ids", [])):
            asked["cases"] = [case for case in persona.cases.select_related("project") if case.pk in ids]
            if missing := ids - {case.pk for case in asked["cases"]}:
                raise NotFound(f"{persona} has no case {min(missing)}.")
        return plans.make(actor=self.user, persona=persona, **asked)


class EstimateView(PlanningView):
    @extend_schema(request=EvaluationPlanSerializer, responses=EstimateSerializer)
    def post(self, request: Request, id: str) -> Response:
        """What an evaluation would cost. It starts nothing."""
        estimate = estimates.of(self.plan(id, EvaluationPlanSerializer))
        return Response(EstimateSerializer(estimate).data)


class PersonaEvaluationsView(PlanningView, generics.GenericAPIView[Evaluation]):
    queryset = Evaluation.objects.none()
    serializer_class = ListedEvaluationSerializer

    @extend_schema(responses=ListedEvaluationSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """A persona's evaluations, newest first."""
        rows = registry.get(id).evaluations.select_related("budget").defer("definition_data")
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)

    @extend_schema(request=NewEvaluationSerializer, responses={201: EvaluationSerializer})
    @idempotent(atomic=True)
    def post(self, request: Request, id: str) -> Response:
        """Starts an evaluation. Follow it at /api/evaluations/{id}: it is over once it has `finished_at`."""
        plan = self.plan(id, NewEvaluationSerializer)
        budget_usd = self.parsed(NewEvaluationSerializer)["budget_usd"]
        evaluation = services.start(plan=plan, budget_usd=budget_usd)
        return Response(EvaluationSerializer(evaluation).data, status=201)


class EvaluationViewSet(
    Guarded, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Evaluation]
):
    """A comparison of variants of a persona."""

    queryset = Evaluation.objects.select_related("budget")
    serializer_class = EvaluationSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stops its agents. It gets no verdict."""
        self.refuse_fields()
        services.cancel(actor=self.user, evaluation=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=AdoptionSerializer)
    @action(detail=True, methods=["post"])
    def adopt(self, request: Request, pk: str) -> Response:
        """Makes the winner the persona's next version.

        `variant` names another one by its place in `results`.
        """
        self.refuse_fields("variant")
        index = self.parsed(AdoptionSerializer).get("variant")
        services.adopt(actor=self.user, evaluation=self.get_object(), index=index)
        return self.retrieve(request)

    @extend_schema(responses=TrialSerializer)
    @action(detail=True, url_path=r"runs/(?P<run_id>\d{1,18})")
    def run(self, request: Request, pk: str, run_id: str) -> Response:
        """One run, with its diff and its check's output."""
        trial = generics.get_object_or_404(self.get_object().trials, pk=run_id)
        return Response(TrialSerializer(trial).data)

    def perform_destroy(self, instance: Evaluation) -> None:
        services.delete(actor=self.user, evaluation=instance)
