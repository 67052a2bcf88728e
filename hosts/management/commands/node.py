from django.core.management.base import BaseCommand


class Command(BaseCommand):
    """Only for the list of commands: `commander_site.cli` starts a node before it loads Django."""

    help = "Run agents on this machine for a server that talks to it on standard input and output."
