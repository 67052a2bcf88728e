"""The commands that are clients of the API. They import nothing of Django."""

COMMANDS = ("run", "sessions", "attach", "inbox", "approve", "deny", "diff", "land")
LOCAL_TOKEN_FILE = "local.token"
