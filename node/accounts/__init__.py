"""Accounts on this machine: their config folders, their logins, and questions that are billed to them."""
