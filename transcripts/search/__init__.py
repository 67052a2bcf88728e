"""The full-text index of every conversation."""
