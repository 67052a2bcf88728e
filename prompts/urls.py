from core.api import conventions
from prompts import api

router = conventions.router()
router.register("prompts", api.LibraryViewSet)

urlpatterns = router.urls
