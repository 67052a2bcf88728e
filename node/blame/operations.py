"""`node.blame`: which commit added a line, and what commits added."""

from node.blame import additions, lines, reflogs
from node.blame.data import DescribedCommit
from node.git import bases, repository


class Blame:
    line = staticmethod(lines.blame)
    made_here = staticmethod(reflogs.made_here)

    def commit(self, project_path: str, name: str) -> DescribedCommit | None:
        """The commit whose id starts so, if the project's repository has one."""
        git = repository.of_project(project_path)
        found = git.commit(name)
        return additions.describe(git, found) if found.startswith(name) else None

    def is_between(self, project_path: str, commit: str, after: str, until: str) -> bool:
        """Whether a branch got the commit on its way from `after` to `until`."""
        git = repository.of_project(project_path)
        return bases.is_ancestor(git, commit, until) and not bases.is_ancestor(git, commit, after)
