"""The data that the operations on MCP servers give."""

from dataclasses import dataclass

GRACE_S = 20  # a listing may take this much longer than its limit, for the SDK to load and to end the server


@dataclass(frozen=True)
class ToolListing:
    """What a server answered. Any of its text may hold secrets."""

    tools: list[dict[str, str]] | None = None  # each one's name, description and hint; None after an error
    error: str = ""
    last_words: str = ""  # the end of what it wrote to standard error
