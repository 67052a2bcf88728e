"""Reads one conversation, from wherever it is kept."""
