from django.core.management.commands import check


class Command(check.Command):
    """Django's own check, which runs unless a session is named. See `automation.client.takes`."""

    help = "Run the project's check in a session's worktree. With no session, run Django's system checks."
