from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "Name the conversation, persona version and person behind a line of code."
