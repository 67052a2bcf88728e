"""`node.folders`: listing and checking the folders that people name."""

from node.folders import paths


class Folders:
    resolve = staticmethod(paths.resolve)
    resolve_existing = staticmethod(paths.resolve_existing)
    require = staticmethod(paths.require)
    is_gone = staticmethod(paths.is_gone)
    has_moved = staticmethod(paths.has_moved)
    completions = staticmethod(paths.completions)
