"""The examples that end `commander COMMAND --help`."""

# For each command, what an example does and the arguments that do it.
EXAMPLES: dict[str, dict[str, str]] = {
    "approve": {
        "Allow what cards 7 and 8 ask for.": "7 8",
        "Answer the question on card 9.": "9 --answer Blue",
    },
    "attach": {"Open session 3 here. Ctrl-] leaves it running.": "3"},
    "backup": {"Write a backup that can be restored on another machine.": "--with-key commander.tar.zst"},
    "blame": {"Find the conversation that wrote line 42.": "src/cart.py:42"},
    "check": {"Check the work of session 3, and send a failure to its agent.": "3 --send"},
    "deny": {"Deny card 7, and say what to do instead.": '7 -m "Use the staging database."'},
    "diff": {"List the files that changed since you last looked.": "3 --since-last-look --stat"},
    "doctor": {"Try a new Claude Code before your agents use it.": "--cli"},
    "hosts": {
        "Add the machine that `ssh build` reaches.": "add build ssh build commander node",
        "Let its agents have one vault entry.": 'grant build "shop database"',
    },
    "land": {"Squash the work of session 3 into its base branch.": '3 -m "Add a login page"'},
    "mcp": {"Register the servers of a project.": "import .mcp.json"},
    "personas": {
        "Write every persona to a folder, to keep in git.": "export personas/",
        "See what importing that folder would change.": "import personas/ --dry-run",
        "Compare an edited file with the live persona.": "evaluate personas/developer.md --budget 20",
    },
    "run": {
        "Ask a question about this folder, and print the answer.": 'developer --wait "What does it build?"',
        "Make a change on a branch, with nobody there, for at most $2.": (
            'developer --worktree --unattended --sandbox-auto-allow --budget 2 "Fix the tests."'
        ),
    },
    "serve": {"Serve on another port.": "--port 9000"},
    "sessions": {
        "Queue a prompt for session 3.": 'send 3 "Now add tests."',
        "Stop every running session.": "stop --all",
    },
    "token": {"Make a token for a script that only reads.": "dashboard --role viewer"},
    "usage": {"Print the last 30 days for a spreadsheet.": "--days 30 --csv"},
    "vault": {
        "Store a new password without showing it.": 'set --instance prod --name "shop db" --generate --quiet',
        "Give it to a program.": 'exec --instance prod --env PGPASSWORD="shop db" -- psql -U shop',
    },
}


def text(command: str) -> str:
    """The examples of a command as a section of its help. It is empty if there are none."""
    lines = [
        f"  # {purpose}\n  commander {command} {arguments}"
        for purpose, arguments in EXAMPLES.get(command, {}).items()
    ]
    return "\n".join(["examples:", *lines]) if lines else ""
