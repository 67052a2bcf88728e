from django.urls import path

from automation.budgets.api import views
from core.api import conventions

router = conventions.router()
router.register("budgets", views.BudgetViewSet)

urlpatterns = [
    path("users", views.PeopleView.as_view()),
    path("users/<str:name>", views.PersonView.as_view()),
    *router.urls,
]
