"""Gives the apps the node through which they reach an agent's machine."""

import functools
from pathlib import Path

from django.conf import settings

from node.operations import Node


def local() -> Node:
    """The node of the server's own machine."""
    return _node_at(Path(settings.HOME))


_node_at = functools.cache(Node)
