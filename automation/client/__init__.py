"""`commander run`, `sessions` and `attach`: clients of the API, which import nothing of Django."""

COMMANDS = ("run", "sessions", "attach")
LOCAL_TOKEN_FILE = "local.token"
