"""Everything that the server can ask of an agent's machine, grouped by subject.

An operation is a whole piece of work, such as "commit these files", and never one step of it. Its arguments
and its result are plain data: text, numbers, bytes, and frozen dataclasses of those. Paths are text, and mean
something only on the node's machine. An operation refuses by raising a `common.errors.Refusal`.
"""

import os
import sys
from pathlib import Path

from node.accounts.login_terminals import LoginTerminals
from node.accounts.operations import Accounts
from node.blame.operations import Blame
from node.checkouts.operations import Checkouts
from node.checks.operations import Checks
from node.conflicts.operations import Conflicts
from node.files.operations import Files
from node.folders.operations import Folders
from node.git.operations import Git
from node.landing.operations import Landings
from node.launches.operations import Launches
from node.mcp.operations import McpServers
from node.mirror.operations import Mirror
from node.observing.operations import Observing
from node.pools.bundles import Bundles
from node.pools.operations import Pools
from node.shell.operations import Shell
from node.steps.operations import Steps
from node.transcripts.operations import Transcripts


class Node:
    """One machine that runs agents. It keeps its own files under `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        # It runs a launch's scripts. The base interpreter outlives a virtual environment that is rebuilt.
        self.python = os.path.realpath(sys.executable)
        self.launches = Launches(home)
        self.observing = Observing(home)
        self.transcripts = Transcripts(home)
        self.mirror = Mirror(home)
        self.shell = Shell()
        self.files = Files(home)
        self.mcp = McpServers()
        self.git = Git(home)
        self.blame = Blame()
        self.checks = Checks(home)
        self.checkouts = Checkouts(home)
        self.steps = Steps(home)
        self.conflicts = Conflicts(home)
        self.landing = Landings(home)
        self.bundles = Bundles(home)
        self.pools = Pools(home)
        self.folders = Folders()
        self.accounts = Accounts(home)
        self.logins = LoginTerminals(home)
