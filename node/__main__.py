"""`python -m node` is `commander node`, for a host that has only the node's code."""

import sys

from node.wire.serving import main

main(sys.argv[1:])
