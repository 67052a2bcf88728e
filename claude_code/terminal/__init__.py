"""What the CLI shows on its screen, and the keys that it takes."""
