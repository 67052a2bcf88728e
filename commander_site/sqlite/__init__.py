"""Django's SQLite backend, with connections that the server uses again."""
