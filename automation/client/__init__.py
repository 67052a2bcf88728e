"""The commands that are clients of the API. They import nothing of Django."""

COMMANDS = ("run", "sessions", "attach", "inbox", "approve", "deny", "diff", "check", "land", "blame")
DJANGO_CHECK_OPTIONS = (
    *("--deploy", "--tag", "-t", "--list-tags", "--fail-level", "--database", "-v", "--verbosity"),
    *("--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"),
)
LOCAL_TOKEN_FILE = "local.token"


def takes(arguments: list[str]) -> bool:
    """Whether a command line is a client's. `check` alone, or with an option of Django's, is Django's."""
    if arguments[:1] != ["check"]:
        return bool(arguments) and arguments[0] in COMMANDS
    options = {word for word in arguments[1:] if word.startswith("-")}
    return len(arguments) > 1 and not any(option.startswith(DJANGO_CHECK_OPTIONS) for option in options)


AGENT_HEADER = "Commander-Agent"
