"""Django's PostgreSQL backend, with Commander's schema selected even behind a connection pooler."""
