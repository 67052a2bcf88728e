"""Where conversations are stored: the archive and the trash, and purging them."""
