"""One incremental pass over every account's transcripts. `readers` is what other code plugs into."""
