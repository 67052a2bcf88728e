import os
from pathlib import Path


def paths_under(folder, pattern):
    """Like `rglob`, which fails if a folder goes meanwhile. The CLI's locks are folders that come and go."""
    found = (Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    return [path for path in found if path.match(pattern)]
