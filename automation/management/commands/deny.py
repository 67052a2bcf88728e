from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "Deny what cards in the inbox ask for."
