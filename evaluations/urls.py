from django.urls import path

from core.api import conventions
from evaluations.api import views

router = conventions.router()
router.register("cases", views.CaseViewSet)
router.register("evaluations", views.EvaluationViewSet)

urlpatterns = [
    path("personas/<str:id>/cases", views.PersonaCasesView.as_view()),
    path("personas/<str:id>/evaluations", views.PersonaEvaluationsView.as_view()),
    path("personas/<str:id>/evaluations/estimate", views.EstimateView.as_view()),
    *router.urls,
]
