"""Personas as Markdown files: `files` is the format, and `importing` applies a set of them."""
