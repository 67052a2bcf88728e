from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "List sessions, show one, send one a prompt, or stop some."
