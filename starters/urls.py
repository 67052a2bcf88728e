from django.urls import path

from core.api import conventions
from starters.api import hooks, views

router = conventions.router()
router.register("schedules", views.ScheduleViewSet)
router.register("triggers", views.TriggerViewSet)

urlpatterns = [path("hooks/<slug:address>", hooks.HookView.as_view(), name="hook"), *router.urls]
