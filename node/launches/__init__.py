"""A launch on its machine: its folders, its terminal, its hook calls and its telemetry."""
