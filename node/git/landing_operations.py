"""`node.landing`: merges work onto its base, checks it out for a check, and moves the base."""

from node.git import landing, landing_merges
from node.git.landing_scratch import ScratchCheckouts


class Landings(ScratchCheckouts):
    offer = staticmethod(landing.offer)
    tip = staticmethod(landing.tip)
    merge = staticmethod(landing_merges.merge)
    publish = staticmethod(landing.publish)
    end_push = staticmethod(landing.end_push)
    commits_made = staticmethod(landing.commits_made)
