from core.api import conventions
from prompts.api import views

router = conventions.router()
router.register("prompts", views.LibraryViewSet)

urlpatterns = router.urls
