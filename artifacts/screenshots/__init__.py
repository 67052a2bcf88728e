"""Images that people give to agents: kept, tagged, searched and annotated."""
