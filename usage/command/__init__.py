"""`commander usage`. A running server's indexer answers it, so `asking` and `output` import no Django."""
