from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "List sessions, send one a prompt, or stop some."
