from core.api import conventions
from workflows.api import views

router = conventions.router()
router.register("workflows", views.WorkflowViewSet)
router.register("workflow-runs", views.WorkflowRunViewSet)

urlpatterns = router.urls
