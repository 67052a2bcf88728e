"""`node.landing`: merges work onto its base, checks it out for a check, and moves the base."""

from node.git.data import Base, ForgeLogin
from node.git.logins import Pusher
from node.landing import delivery, merging
from node.landing.data import Candidate
from node.landing.scratch import ScratchCheckouts


class Landings(ScratchCheckouts):
    offer = staticmethod(delivery.offer)
    tip = staticmethod(delivery.tip)
    merge = staticmethod(merging.merge)
    end_push = staticmethod(delivery.end_push)
    commits_made = staticmethod(delivery.commits_made)

    def publish(
        self,
        project_path: str,
        base: Base,
        candidate: Candidate,
        *,
        job: str,
        busy: list[str],
        login: ForgeLogin | None = None,
    ) -> None:
        delivery.publish(project_path, base, candidate, job=job, busy=busy, pusher=Pusher(self._home, login))
