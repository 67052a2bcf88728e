"""One file that holds a whole Commander: a Zstandard tar of a description, the database and the home."""
