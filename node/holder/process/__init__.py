"""The code that runs inside a holder. The server imports none of it."""
