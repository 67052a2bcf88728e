from core.api import conventions
from operations.api import views

router = conventions.router()
router.register("invites", views.InviteViewSet)

urlpatterns = router.urls
