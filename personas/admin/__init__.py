from personas.admin import catalogues, defaults

__all__ = ["catalogues", "defaults"]
