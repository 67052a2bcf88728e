from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "Print a session's changes, or list its commits."
