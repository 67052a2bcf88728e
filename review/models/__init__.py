from review.models.comparisons import Comparison
from review.models.hand_offs import HandOff
from review.models.readings import DiffLook, ViewedMark

__all__ = ["Comparison", "DiffLook", "HandOff", "ViewedMark"]
