"""Leads from a line or a commit to the session behind it."""
