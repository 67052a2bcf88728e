from personas.admin import catalogues, defaults, editor
from personas.admin.inlines import SectionInline, register_inline

__all__ = ["SectionInline", "catalogues", "defaults", "editor", "register_inline"]
