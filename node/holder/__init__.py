"""One small detached process per session, which owns the PTY and an emulated screen.

The rest of the node uses `client` alone. Nothing here knows of Django or Claude Code.
See docs/reference/holder-protocol.md.
"""
