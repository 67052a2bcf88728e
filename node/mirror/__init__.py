"""What the server copies from this machine: transcripts, their side files, and spools."""
