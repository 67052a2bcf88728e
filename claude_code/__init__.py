"""Everything that knows the Claude Code CLI. Plain Python: an upstream change is fixed here alone."""
