"""The models to suggest wherever one can be named."""

from dataclasses import dataclass

from personas import descriptor
from usage.models import Slice
from vault.integrations import health

MOST_FROM_TRANSCRIPTS = 100


@dataclass(frozen=True)
class Suggestion:
    id: str
    name: str
    source: str


def suggested() -> list[Suggestion]:
    """The descriptor's models, Anthropic's and those that have answered. Anthropic's name for one wins."""
    models = {entry["id"]: Suggestion(**entry, source="descriptor") for entry in descriptor.get().models}
    models |= {entry["id"]: Suggestion(**entry, source="anthropic") for entry in health.anthropic_models()}
    seen = Slice.objects.order_by("model").values_list("model", flat=True).distinct()
    for name in seen[:MOST_FROM_TRANSCRIPTS]:
        models.setdefault(name, Suggestion(id=name, name=name, source="transcripts"))
    return list(models.values())
