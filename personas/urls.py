from core.api import conventions
from personas import api

router = conventions.router()
router.register("personas", api.PersonaViewSet)

urlpatterns = router.urls
