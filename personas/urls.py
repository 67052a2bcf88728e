from django.urls import path

from core.api import conventions
from personas.api.views import catalogues, layers, personas

router = conventions.router()
router.register("personas", personas.PersonaViewSet)

urlpatterns = [
    path("skill-packs", catalogues.SkillPacksView.as_view()),
    path("cc/agents", catalogues.AgentCatalogueView.as_view()),
    path("cc/capability", catalogues.CapabilityView.as_view()),
    path("cc/config/persona/<str:id>", layers.PersonaLayerView.as_view()),
    path("cc/config/account/<int:id>", layers.AccountLayerView.as_view()),
    *router.urls,
]
