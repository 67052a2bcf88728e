"""The folders that people name: projects and config folders."""
