"""The live pause, for every limit: `verdicts` says why a session must pause, and `pauses` holds it."""
