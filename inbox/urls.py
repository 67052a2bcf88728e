from django.urls import path

from core.api import conventions
from inbox.api.views import approvals, notifications, rules

router = conventions.router()
router.register("notifications/channels", notifications.ChannelViewSet)

urlpatterns = [
    path("approvals", approvals.ApprovalsView.as_view()),
    path("approvals/<int:id>", approvals.ApprovalView.as_view()),
    path("rules", rules.RulesView.as_view()),
    path("projects/<int:project_id>/rules", rules.ProjectRulesView.as_view()),
    path("projects/<int:project_id>/rules/<int:id>", rules.ProjectRuleView.as_view()),
    path("rule-offers", rules.RuleOffersView.as_view()),
    path("rule-offers/<int:id>", rules.RuleOfferView.as_view()),
    path("notifications/presence", notifications.PresenceView.as_view()),
    *router.urls,
]
