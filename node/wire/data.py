"""What the two ends of a link tell each other first, and how a link fails."""

from dataclasses import dataclass

from common.errors import Conflict, Unavailable
from node.launches.data import TerminalUnreachable


class HostUnreachable(TerminalUnreachable):
    """There is no link to the host, or it ended. An operation that was under way may have been done."""

    code = "HOST_UNREACHABLE"


class HostSilent(HostUnreachable):
    """This call passed its time limit, which ended the link. It would likely do so again."""


class NodeDiffers(HostUnreachable):
    """The node runs other code than the server, so it must be replaced."""

    code = "NODE_DIFFERS"


class InstallFailed(Conflict):
    """The host was reached, but lacks something that a node needs."""

    code = "INSTALL_FAILED"


class NodeFailed(Unavailable):
    """An operation raised something that is no refusal, or its answer could not be read."""

    code = "NODE_FAILED"


HOST_FAILURES = (HostUnreachable, NodeFailed)  # a loop or a list over many hosts must outlast these


@dataclass(frozen=True)
class Hello:
    """The server's first call."""

    key: str  # names the node's home, so that two Commanders can share a machine
    leads: bool  # a leading node takes the hooks and the telemetry, and ends the one that led before


@dataclass(frozen=True)
class Welcome:
    """The node's answer to a `Hello`."""

    home: str
    python: str
    platform: str
    now: float  # by the node's clock
