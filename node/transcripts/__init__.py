"""Transcripts and side files in the CLI's config folders."""
