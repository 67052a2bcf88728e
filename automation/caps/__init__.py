"""Spend caps: `verdicts` says why a session must pause, `pauses` holds it, and `asking` is its card."""
