from core.api import conventions
from vault import api

router = conventions.router()
router.register("vault", api.VaultViewSet)
router.register("integrations", api.IntegrationViewSet)

urlpatterns = router.urls
