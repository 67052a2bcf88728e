"""`node.landing`: merges work onto its base, checks it out for a check, and moves the base."""

from node.landing import delivery, merging
from node.landing.scratch import ScratchCheckouts


class Landings(ScratchCheckouts):
    offer = staticmethod(delivery.offer)
    tip = staticmethod(delivery.tip)
    merge = staticmethod(merging.merge)
    publish = staticmethod(delivery.publish)
    end_push = staticmethod(delivery.end_push)
    commits_made = staticmethod(delivery.commits_made)
