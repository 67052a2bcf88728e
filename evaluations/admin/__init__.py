from evaluations.admin import cases, evaluations

__all__ = ["cases", "evaluations"]
