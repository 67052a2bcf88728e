"""Keeps conversations, in the archive and the trash, and lets them go."""
