"""A pytest plugin that prints each failure as it happens, and not only at the end of a long run."""

import pytest


class FailurePrinter:
    def __init__(self, terminal):
        self._terminal = terminal

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report):
        if report.failed:
            self._terminal.write("\n")
            self._terminal.write_sep("_", f"FAILED in {report.when}: {report.nodeid}", red=True)
            self._terminal.write(f"{report.longreprtext}\n", flush=True)


def pytest_sessionstart(session):
    config = session.config
    if config.getoption("numprocesses", None):  # a run without workers is a short one
        config.pluginmanager.register(FailurePrinter(config.pluginmanager.get_plugin("terminalreporter")))
