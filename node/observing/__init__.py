"""Finds out what each launch's agent is doing. Nothing else polls an agent."""
