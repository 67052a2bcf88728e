"""`node.shell`: what the user's login shell exports and finds."""

from node.shell import cli, login_shell, ports, sandbox


class Shell:
    login = staticmethod(login_shell.login)
    routing_variables = staticmethod(login_shell.routing_variables)
    cli_path = staticmethod(cli.path)
    cli_status = staticmethod(cli.status)
    sandbox_problem = staticmethod(sandbox.problem)
    first_free_ports = staticmethod(ports.first_free)
