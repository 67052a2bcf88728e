"""The server's copy of each host's transcripts, side files and spools. See docs/explanation/mirror.md."""
