"""What the `claude` program is given and what it prints, outside a session."""
