"""`node.folders`: listing and checking the folders that people name."""

from node.folders import paths
from node.folders.data import FolderState
from node.git import heads


class Folders:
    resolve = staticmethod(paths.resolve)
    resolve_existing = staticmethod(paths.resolve_existing)
    require = staticmethod(paths.require)
    is_gone = staticmethod(paths.is_gone)
    has_moved = staticmethod(paths.has_moved)
    completions = staticmethod(paths.completions)

    def states(self, folders: list[str]) -> dict[str, FolderState]:
        return {path: FolderState(not paths.is_gone(path), heads.is_in_repository(path)) for path in folders}
