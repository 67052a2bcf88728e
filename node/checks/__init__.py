"""Runs a project's check command."""
