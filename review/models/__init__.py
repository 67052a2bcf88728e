from review.models.hand_offs import HandOff

__all__ = ["HandOff"]
