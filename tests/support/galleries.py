"""Fills the three galleries with rows."""

import uuid

from django.utils import timezone

from artifacts.models import Artifact, Screenshot
from artifacts.screenshots import text_index
from core.models import Conversation
from prompts.models import SavedPrompt

PAGES = ("/api/artifacts", "/api/screenshots", "/api/screenshots?q=checkout", "/api/prompts")


def fill(project, count):
    names, now = [str(uuid.uuid4()) for _ in range(count)], timezone.now()
    Conversation.objects.bulk_create(Conversation(pk=name, project=project) for name in names)
    document = {"kind": "document", "local_path": "/shop/a.md", "created_at": now, "updated_at": now}
    Artifact.objects.bulk_create(Artifact(conversation_id=name, **document) for name in names)
    image = {"project": project, "size": 1, "width": 1, "height": 1, "note": "The checkout"}
    for screenshot in Screenshot.objects.bulk_create(Screenshot(filename=name, **image) for name in names):
        text_index.add(screenshot)
    SavedPrompt.objects.bulk_create(SavedPrompt(project=project, title=name, body=name) for name in names)
