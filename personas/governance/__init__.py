"""Personas that one Commander publishes in a signed manifest, and that others follow as governed."""
