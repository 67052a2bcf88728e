"""The only code that touches an agent's machine. `operations.Node` lists what the server can ask of it."""
