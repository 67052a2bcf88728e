"""Tells people of new cards and finished turns, through Apprise."""
