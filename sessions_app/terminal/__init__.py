"""The socket that carries a session's terminal to a browser."""
