from mcp.admin import catalogue

__all__ = ["catalogue"]
