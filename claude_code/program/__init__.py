"""The `claude` program itself: finding it, and running it outside a session."""
