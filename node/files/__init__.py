"""Files that an agent names, and files that it is given."""
