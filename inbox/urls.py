from django.urls import path

from core.api import conventions
from inbox.api.views import approvals, notifications

router = conventions.router()
router.register("notifications/channels", notifications.ChannelViewSet)

urlpatterns = [
    path("approvals", approvals.ApprovalsView.as_view()),
    path("approvals/<int:id>", approvals.ApprovalView.as_view()),
    path("notifications/presence", notifications.PresenceView.as_view()),
    *router.urls,
]
