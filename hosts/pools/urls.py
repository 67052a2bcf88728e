from core.api import conventions
from hosts.pools.api import PoolViewSet

router = conventions.router()
router.register("pools", PoolViewSet)

urlpatterns = router.urls
