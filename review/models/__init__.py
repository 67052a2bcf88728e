from review.models.checks import CheckState
from review.models.comparisons import Comparison
from review.models.hand_offs import HandOff
from review.models.readings import DiffLook, ViewedMark

__all__ = ["CheckState", "Comparison", "DiffLook", "HandOff", "ViewedMark"]
