from automation.management.client_command import ClientCommand


class Command(ClientCommand):
    help = "Launch a persona on a task."
