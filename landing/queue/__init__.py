"""The queue through which work reaches its base."""
