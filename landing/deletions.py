"""What deleting a project or a session does to landings."""

from core.deletion import Consequence, Declaration, Dependants, Unlisted

DECLARATIONS: list[Declaration] = [
    Dependants(
        "landing.Landing.worktree", Consequence.DELETED, "Records of which session landed what", name=None
    ),
    Unlisted(["landing.PullRequest.worktree"], because="the forge keeps the pull request"),
    Unlisted(["landing.LandedCommit.landing"], because="they are a part of their landing"),
    Unlisted(["landing.Landing.session_id"], because="a landed commit goes on naming its session"),
]
