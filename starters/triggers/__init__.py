"""Triggers: work that a webhook or a plain POST starts."""
