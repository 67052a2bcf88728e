from personas.admin import catalogues, defaults, editor

__all__ = ["catalogues", "defaults", "editor"]
