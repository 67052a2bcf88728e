from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "Open a session in this terminal."
