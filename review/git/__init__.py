"""What Commander asks of git. Nothing here touches the database."""
