"""Starts the oldest tasks that can start. Each launch has a thread, so a slow set-up holds up no other."""

import logging
import threading
import time

from django.db import Error as DatabaseFailure
from django.db import connections

from accounts_app.models import QUOTA_TOPIC
from automation.launching import starting, waits
from automation.launching.waits import Needs
from automation.models import TASKS_TOPIC, Task
from core import changes, kept_queries, projects
from core.models import HOSTS_TOPIC, POOLS_TOPIC, Project
from sessions_app.models import BUDGETS_TOPIC

logger = logging.getLogger(__name__)

BUSY_S = 2.0  # no topic tells of the end of a rest, or of an account's limit
CALM_S = 300.0
TRY_AGAIN_S = 10.0

_any_open = kept_queries.any_of(
    lambda: Task.objects.filter(launches=True, state__in=[Task.State.QUEUED, Task.State.RUNNING])
)


class TaskDispatcher(changes.Reactor):
    topics = {TASKS_TOPIC, projects.TOPIC, HOSTS_TOPIC, POOLS_TOPIC, QUOTA_TOPIC, BUDGETS_TOPIC}

    def __init__(self) -> None:
        super().__init__("task dispatcher", self._tick, gather_s=0.1)
        self._not_before: dict[int, float] = {}  # for tasks whose launch met a full pool or a lost link

    def _tick(self) -> float:
        if not (starting.in_hand or _any_open()):
            return CALM_S
        # Before the rows are read: a thread lets go of its task only once it has written all of it.
        in_hand = starting.in_hand.copy()
        unlaunched = list(starting.unlaunched().exclude(pk__in=in_hand))
        for task in unlaunched:
            starting.recover(task)
        queued = Task.objects.filter(launches=True, state=Task.State.QUEUED)
        wanting = list(Project.objects.filter(pk__in=queued.values("project")))
        for project in wanting:
            try:
                self._fill(project)
            except DatabaseFailure:
                raise
            except Exception:  # one project's trouble must not stop the others
                logger.exception("Could not start the tasks of project %s", project.pk)
        return BUSY_S if wanting or unlaunched or starting.in_hand else CALM_S

    def _fill(self, project: Project) -> None:
        places = project.max_running_tasks - waits.under_way().filter(project=project).count()
        if places <= 0:
            return
        queued = project.tasks.filter(waits.not_resting(project.pk), launches=True, state=Task.State.QUEUED)
        blocked: set[Needs] = set()
        for task_id, *drawn_on in queued.values_list("pk", *waits.NEEDS):
            needs = Needs(*drawn_on)
            if needs in blocked or not (task := queued.filter(pk=task_id).first()):
                continue
            if starting.end_if_impossible(task):
                places -= 1  # until it is put away
            elif time.monotonic() < self._not_before.get(task_id, 0) or waits.obstacle(task):
                blocked.add(needs)
            else:
                self._start(task)
                places -= 1
            if places == 0:
                return

    def _start(self, task: Task) -> None:
        def work() -> None:
            try:
                if not starting.launch_agent(task):
                    self._not_before[task.pk] = time.monotonic() + TRY_AGAIN_S
            finally:
                starting.in_hand.discard(task.pk)
                connections.close_all()
                self.wake()

        self._not_before.pop(task.pk, None)
        starting.in_hand.add(task.pk)  # first, so that whoever cancels the claimed task waits for its launch
        is_handed_on = False
        try:
            if starting.claim(task):
                threading.Thread(target=work, name="task launch", daemon=True).start()
                is_handed_on = True
        finally:
            if not is_handed_on:
                starting.in_hand.discard(task.pk)
