"""The records of a transcript, and what they mean."""
