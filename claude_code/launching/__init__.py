"""The flags, settings and variables that a launch gives the CLI."""
