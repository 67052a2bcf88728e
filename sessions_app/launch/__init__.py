"""From a session row to a running program: `context` decides, `parts` and `plan` describe, `start` acts."""
