"""Measurements that run inside `commander shell`, and print their result as JSON."""

import json
import time

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from artifacts.models import Version
from core.models import Project
from tests.support import galleries
from transcripts.scanning import readers, scanner


def full_scan(project: str, with_artifacts: bool) -> None:
    Project.objects.create(name="project", path=project)
    if not with_artifacts:
        del readers.extractors["artifacts"], readers.sweeps["artifacts"]
    started, spent = time.monotonic(), time.process_time()
    scanner.scan()
    times = {"wall": time.monotonic() - started, "CPU": time.process_time() - spent}
    print(json.dumps({**times, "versions": Version.objects.count()}))


def query_counts(few: int, many: int) -> None:
    project, client = Project.objects.create(name="project", path="/project"), Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="robot"), "django.contrib.auth.backends.ModelBackend")
    counts: dict[str, list[int]] = {path: [] for path in galleries.PAGES}
    for more in (few, many - few):
        galleries.fill(project, more)
        for path in counts:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).json()["results"]
            counts[path].append(len(queries))
    print(json.dumps(counts))
