"""Suggests the models that have answered in any transcript."""

from collections.abc import Iterator

from personas import descriptor
from usage.models import Slice

MOST = 100


def names() -> Iterator[descriptor.ModelName]:
    seen = Slice.objects.order_by("model").values_list("model", flat=True).distinct()[:MOST]
    return (descriptor.ModelName(id=name, name=name, source="transcripts") for name in seen)
