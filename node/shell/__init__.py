"""The user's login shell, and the programs that it finds."""
