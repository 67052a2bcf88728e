"""Claude Commander.

The apps have short names, and `mcp` is also the MCP SDK's. So a wheel nests them in
`commander_site/apps`, and importing this package puts their folder first on the path.
"""

import sys
from pathlib import Path

__version__ = "0.2.0"

_package = Path(__file__).resolve().parent
APPS_ROOT = _package / "apps" if (_package / "apps").is_dir() else _package.parent

if sys.path[:1] != [str(APPS_ROOT)]:
    sys.path.insert(0, str(APPS_ROOT))
