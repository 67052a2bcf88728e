"""From a session row to a running program: `start` takes the steps, `context` decides, `plan` describes."""
