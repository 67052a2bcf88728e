"""One module for each comparison. Its `run()` returns a list of `Figure`, and it needs no registering."""
