"""`node.shell`: what the user's login shell exports and finds."""

import time

from node.shell import cli, login_shell, machine, ports, sandbox


class Shell:
    login = staticmethod(login_shell.login)
    routing_variables = staticmethod(login_shell.routing_variables)
    cli_path = staticmethod(cli.path)
    cli_status = staticmethod(cli.status)
    sandbox_problem = staticmethod(sandbox.problem)
    first_free_ports = staticmethod(ports.first_free)
    examine = staticmethod(machine.examine)

    def now(self) -> float:
        return time.time()
