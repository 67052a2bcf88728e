from landing.models.queue import LandedCommit, Landing

__all__ = ["LandedCommit", "Landing"]
