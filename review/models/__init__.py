from review.models.comparisons import Comparison
from review.models.hand_offs import HandOff

__all__ = ["Comparison", "HandOff"]
