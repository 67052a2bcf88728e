"""Spend caps: `verdicts` says why a session must pause, `pauses` holds it, and `cap_cards` is its card."""
