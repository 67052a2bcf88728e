"""`claude auth login`, which prints a link and takes the code that the page at that link gives."""

import re

ARGUMENTS = ("auth", "login")
LINK = re.compile(r"https://\S+/oauth/authorize\S*")


def unwrapped(screen: str, columns: int) -> str:
    """The link is several rows long."""
    rows = screen.rstrip().split("\n")
    return "".join(row if len(row) >= columns else f"{row}\n" for row in rows).rstrip()


def link(text: str) -> str | None:
    found = LINK.search(text)
    return found[0] if found else None
