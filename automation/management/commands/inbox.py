from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "List what waits for an answer, and the turns that you have not read."
