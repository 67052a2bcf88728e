"""Everything that knows the Claude Code CLI. Plain Python: an upstream change is mended here alone."""
