"""Full-text search that finds the same things on SQLite (FTS5) and PostgreSQL (GIN).

An app declares `FullTextIndex("table")`, creates it with `index.migration()`, and adds a `Document` for
each row of one of its models. `Query.parse` reads what a person typed.
"""

from core.fulltext.index import Document, FullTextIndex
from core.fulltext.query import Query, Snippet

__all__ = ["Document", "FullTextIndex", "Query", "Snippet"]
