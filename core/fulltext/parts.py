"""A part of a text in either case, which `icontains` can do only for ASCII on SQLite."""

import re

from django.db.models import Q


def has_part(column: str, part: str) -> Q:
    if part.isascii():
        return Q(**{f"{column}__icontains": part})
    # Spelled out, because PostgreSQL's own idea of case depends on the database's locale.
    return Q(**{f"{column}__regex": "".join(map(_in_any_case, part))})


def _in_any_case(character: str) -> str:
    forms = {character, character.lower(), character.upper(), character.upper().lower()}
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"
