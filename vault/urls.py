from core.api import conventions
from vault.api import views

router = conventions.router()
router.register("vault", views.VaultViewSet)
router.register("integrations", views.IntegrationViewSet)

urlpatterns = router.urls
