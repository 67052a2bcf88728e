"""Cuts output between UTF-8 characters: xterm.js can drop one that spans two writes."""


def whole_length(data: bytes) -> int:
    """The length of `data` less an unfinished character at its end."""
    for present in range(1, min(len(data), 3) + 1):
        byte = data[-present]
        if byte < 0x80:
            break
        if byte >= 0xC0:
            needed = 2 if byte < 0xE0 else 3 if byte < 0xF0 else 4
            if present < needed:
                return len(data) - present
            break
    return len(data)


def split(data: bytes, limit: int) -> list[bytes]:
    """Pieces of at most `limit` bytes (4 or more), cut between characters."""
    pieces = []
    start = 0
    while len(data) - start > limit:
        end = start + whole_length(data[start : start + limit])
        pieces.append(data[start:end])
        start = end
    if start < len(data):
        pieces.append(data[start:])
    return pieces
