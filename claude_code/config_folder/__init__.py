"""The files in an account's Claude config folder: settings, state, status files and the daemon's roster."""
