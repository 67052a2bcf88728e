from django.urls import path

from automation.api.views import budgets, runs, tasks
from core.api import conventions

router = conventions.router()
router.register("tasks", tasks.TaskViewSet)
router.register("runs", runs.RunViewSet)

urlpatterns = [path("sessions/<int:session_id>/budget", budgets.BudgetView.as_view()), *router.urls]
