"""Tells people of new cards, through Apprise."""
