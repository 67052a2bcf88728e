from core.api import conventions
from operations import api

router = conventions.router()
router.register("invites", api.InviteViewSet)

urlpatterns = router.urls
