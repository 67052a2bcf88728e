from mcp.admin import bindings, catalogue

__all__ = ["bindings", "catalogue"]
