"""The SQL of each database. Both keep a table of `rowid` and `body`."""

from django.db import connection

from core.fulltext import words
from core.fulltext.query import Phrase, Query

MAX_COMPLETIONS = 48


class SQLite:
    def create(self, table: str) -> list[str]:
        tokenizer = "unicode61 remove_diacritics 2"
        return [
            f"CREATE VIRTUAL TABLE {table} USING fts5(body, columnsize=0, tokenize='{tokenizer}')",
            f"CREATE VIRTUAL TABLE {table}_words USING fts5vocab({table}, instance)",
        ]

    def upsert(self, table: str) -> str:
        return f"INSERT OR REPLACE INTO {table} (rowid, body) VALUES (%s, %s)"

    def values(self, body: str) -> tuple[str, ...]:
        return (body,)

    def condition(self, table: str, query: Query) -> tuple[str, list[str]]:
        terms = (" OR ".join(self._phrase(table, phrase) for phrase in term) for term in query.terms)
        return f"{table} MATCH %s", [" AND ".join(f"({term})" for term in terms)]

    def _phrase(self, table: str, phrase: Phrase) -> str:
        """A phrase in FTS5's syntax.

        FTS5 gathers every match of a prefix first, but can stop early among a few whole words.
        """
        *leading, last = phrase.words
        if phrase.is_prefix and last.isascii():
            completions = self._completions(table, last)
            if len(completions) <= MAX_COMPLETIONS:
                return " OR ".join(f'"{" ".join([*leading, word])}"' for word in completions or [last])
        return f'"{" ".join(phrase.words)}"' + ("*" if phrase.is_prefix else "")

    def _completions(self, table: str, prefix: str) -> list[str]:
        """Indexed words that begin so, each found by one seek past the one before."""
        first_from = f"(SELECT term FROM {table}_words WHERE term >= {{}} LIMIT 1)"
        with connection.cursor() as cursor:
            cursor.execute(
                f"WITH RECURSIVE found(word) AS (SELECT {first_from.format('%s')} UNION ALL "
                f"SELECT {first_from.format('word || char(1)')} FROM found WHERE word GLOB %s LIMIT %s) "
                "SELECT word FROM found WHERE word GLOB %s",
                [prefix, f"{prefix}*", MAX_COMPLETIONS + 1, f"{prefix}*"],
            )
            return [word for (word,) in cursor]


class PostgreSQL:
    """PostgreSQL's SQL.

    A tsvector keeps only 256 places of a word, so it finds the rows and `words` confirms the order.
    """

    def create(self, table: str) -> list[str]:
        vector = "array_to_tsvector(string_to_array(btrim(words), ' '))"
        return [
            f"CREATE TABLE {table} (rowid bigint PRIMARY KEY, body text NOT NULL, words text NOT NULL, "
            f"vector tsvector GENERATED ALWAYS AS ({vector}) STORED)",
            f"CREATE INDEX {table}_vector ON {table} USING gin (vector)",
        ]

    def upsert(self, table: str) -> str:
        return (
            f"INSERT INTO {table} (rowid, body, words) VALUES (%s, %s, %s) "
            "ON CONFLICT (rowid) DO UPDATE SET body = excluded.body, words = excluded.words"
        )

    def values(self, body: str) -> tuple[str, ...]:
        return body, f" {' '.join(word[: words.MAX_WORD] for word in words.words(body))} "

    def condition(self, table: str, query: Query) -> tuple[str, list[str]]:
        terms, parameters = [], []
        for term in query.terms:
            spellings = []
            for phrase in term:
                found = [word[: words.MAX_WORD] for word in phrase.words]
                parameters.append(" & ".join(f"'{word}'" for word in found) + ":*" * phrase.is_prefix)
                spellings.append("vector @@ %s::tsquery")
                if len(found) > 1:
                    parameters.append(f" {' '.join(found)}" + ("" if phrase.is_prefix else " "))
                    spellings[-1] += " AND strpos(words, %s) > 0"
            terms.append(f"({' OR '.join(spellings)})")
        return " AND ".join(terms), parameters


BY_VENDOR: dict[str, SQLite | PostgreSQL] = {"sqlite": SQLite(), "postgresql": PostgreSQL()}
