"""Where a conversation's words are kept, and how a purge erases them. `places` is the list."""
