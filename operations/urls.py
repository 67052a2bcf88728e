from django.urls import re_path

from core.api import conventions
from operations.api import views
from transcripts.urls import CONVERSATION

router = conventions.router()
router.register("invites", views.InviteViewSet)

urlpatterns = [re_path(f"{CONVERSATION}$", views.PurgeableConversationView.as_view()), *router.urls]
