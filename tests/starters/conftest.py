import contextlib
import hmac
import json
import uuid

import pytest
from rest_framework.test import APIClient

from forges import rate_limits
from starters.models import Start
from starters.monitor import advance_due
from starters.triggers import fork_cards
from tests.review.conftest import begin, folder, project
from tests.support import github as stand_in
from tests.support.repositories import add_remote

__all__ = ["begin", "folder", "project"]


def signed(secret, body, event=None):
    headers = {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}
    return headers | ({"X-GitHub-Event": event, "X-GitHub-Delivery": str(uuid.uuid4())} if event else {})


def screen():
    """Goes through the deliveries that are due, on this thread, which has the test's transaction."""
    advance_due(Start.objects.filter(state=Start.State.WAITING, schedule=None))
    fork_cards.withdraw_needless()


class Hook:
    """A trigger, as a sender sees it."""

    def __init__(self, made):
        self.id, self.url, self.secret = made["id"], made["url"], made["secret"]
        self.path = f"/api/triggers/{self.id}"

    def send(self, body, headers):
        client = APIClient(enforce_csrf_checks=True)
        return client.generic("POST", self.url, body, "application/json", headers=headers)

    def post(self, body=b"", **headers):
        return self.send(body, {"Authorization": f"Bearer {self.secret}", **headers})

    def deliver(self, event, payload):
        """Sends a webhook, has the server go through what waits, and gives the delivery's row."""
        body = json.dumps(payload).encode()
        response = self.send(body, signed(self.secret, body, event))
        assert response.status_code in (200, 202), response.data
        screen()
        return Start.objects.get(pk=response.data["id"])


@pytest.fixture
def make_hook(admin, project):
    def make(**fields):
        agent = {} if "workflow_id" in fields else {"persona_id": "developer"}
        body = {"project_id": project.pk, "task": "Do it.", "budget_usd": 3, **agent, **fields}
        response = admin.post("/api/triggers", body)
        assert response.status_code == 201, response.data
        return Hook(response.json())

    return make


@pytest.fixture
def github(admin, project, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(rate_limits, "_paused_until", {})
    with contextlib.closing(stand_in.GitHub(tmp_path / "bare.git")) as server:
        add_remote(folder, server.bare, known_as=f"{server.url}/acme/app.git")
        assert admin.post("/api/integrations", server.integration).status_code == 201
        yield server
    assert server.faults == []
