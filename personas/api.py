from rest_framework import serializers, viewsets

from core import roles
from core.api.conventions import Guarded
from personas.models import Persona


class PersonaSerializer(serializers.ModelSerializer[Persona]):
    skill_tags = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Persona
        fields = "__all__"


class PersonaViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Persona]):
    """Launch recipes, in the launcher's order."""

    reads = roles.WATCH
    queryset = Persona.objects.all()
    serializer_class = PersonaSerializer
