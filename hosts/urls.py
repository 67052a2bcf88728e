from core.api import conventions
from hosts.api.views import HostViewSet

router = conventions.router()
router.register("hosts", HostViewSet)

urlpatterns = router.urls
