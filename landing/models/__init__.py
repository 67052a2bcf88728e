from landing.models.pull_requests import PullRequest
from landing.models.queue import LandedCommit, Landing

__all__ = ["LandedCommit", "Landing", "PullRequest"]
