"""The copy on the server of each host's transcripts, side files and spools. See docs/mirror.md."""
