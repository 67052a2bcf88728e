"""Where lines and commits came from, as far as git knows."""
