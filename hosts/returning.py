"""Ends on a machine what was stopped or given up while it could not be told."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Iterator

from claude_code.transcript.layout import CONVERSATION_ID
from common.errors import Refusal
from core import nodes
from hosts.models import GivenUpLaunch
from landing.queue import checking
from node.wire.data import HostUnreachable
from review.models import CheckState
from sessions_app.launch import briefs
from sessions_app.models import Launch

logger = logging.getLogger(__name__)

MAX_COMPARED = 500

# Each gives more jobs whose steps somebody waits for.
awaited_jobs: list[Callable[[], Iterable[str]]] = []  # set in commander_site.wiring


def end_strays(host_id: int, node: "nodes.Node") -> None:
    """Ends the agents whose launches were given up while the host counted as lost.

    One that the database does not know is left alone, since the database may be an older backup.
    """
    there = [name for name in node.launches.unreleased()[:MAX_COMPARED] if CONVERSATION_ID.fullmatch(name)]
    ended = Launch.objects.filter(pk__in=there, host=host_id, state=Launch.State.ENDED)
    given_up = GivenUpLaunch.objects.filter(host=host_id)
    for launch_id in {*ended.values_list("pk", flat=True), *given_up.values_list("pk", flat=True)}:
        with _passing_over(f"The stray launch {launch_id} could not be ended"):
            node.launches.stop(str(launch_id))
            node.launches.release(str(launch_id))
            if not Launch.objects.filter(pk=launch_id).exists():
                node.launches.remove_screens(str(launch_id))
            given_up.filter(pk=launch_id).delete()


@contextlib.contextmanager
def with_local_steps() -> Iterator[None]:
    """A server that starts finds the steps of its own machine as it finds those of a host that is back."""
    nodes.detach_local_steps()
    end_unwanted_steps(None, nodes.local())
    yield


def end_unwanted_steps(host_id: int | None, node: "nodes.Node") -> None:
    """Ends the set-up commands, briefs and checks that nobody waits for any more."""
    with _passing_over(f"The unwanted commands of host {host_id or 'local'} could not be ended"):
        there = node.steps.jobs()[:MAX_COMPARED]  # before the rows, so that a new job is among them
        launches = Launch.objects.filter(Launch.UNSTARTED).values_list("pk", flat=True)
        checks = CheckState.objects.filter(phase__in=CheckState.ACTIVE).values_list("job", flat=True)
        wanted = {*map(str, launches), *map(briefs.job_of, launches), *checks, *checking.active_jobs()}
        for job in set(there).difference(wanted, *(jobs() for jobs in awaited_jobs)):
            node.steps.forget(job)


def remove_scratch(host_id: int) -> None:
    with _passing_over(f"The scratch checkouts of host {host_id} could not be removed"):
        checking.remove_leftovers(host_id)


@contextlib.contextmanager
def _passing_over(what_failed: str) -> Iterator[None]:
    """A refusal must not keep the host offline."""
    try:
        yield
    except HostUnreachable:
        raise
    except Refusal as refusal:
        logger.warning("%s: %s", what_failed, refusal)
