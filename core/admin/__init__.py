from core.admin import access, settings, workspace

__all__ = ["access", "settings", "workspace"]
