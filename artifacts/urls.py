from django.urls import path

from artifacts.api.views import artifacts, screenshots
from core.api import conventions

router = conventions.router()
router.register("artifacts", artifacts.ArtifactViewSet)
router.register("screenshots", screenshots.ScreenshotViewSet)

urlpatterns = [
    path("sessions/<int:session_id>/screenshots", screenshots.SendScreenshotsView.as_view()),
    path("artifacts/<int:id>/raw", artifacts.RawView.as_view()),
    path("artifacts/<int:id>/thumbnail", artifacts.ThumbnailView.as_view()),
    *(
        path(f"screenshots/<int:id>/{form}", screenshots.ScreenshotFileView.as_view(form=form))
        for form in ("image", "base", "thumbnail")
    ),
    *router.urls,
]
