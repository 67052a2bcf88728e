"""What deleting a project does to its worktrees."""

from core.deletion import Consequence, Declaration, Dependants

DECLARATIONS: list[Declaration] = [
    Dependants(
        "worktrees.Worktree.project", Consequence.BROKEN, "Worktrees that a resume can no longer put back"
    ),
]
