import functools

import pytest
from asgiref.sync import async_to_sync
from django.db import connection

from core.models import Account
from tests.support.conversation_files import Chat
from transcripts.scanning import scanner


@pytest.fixture(autouse=True)
def config_dir(seeded, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    Account.objects.update(config_dir=tmp_path / "claude")
    with connection.cursor() as cursor:  # Django's flush after other tests does not know this table
        cursor.execute("DELETE FROM transcript_text")
    return tmp_path / "claude"


@pytest.fixture
def new_chat(config_dir):
    return functools.partial(Chat, config_dir)


@pytest.fixture
def chat(new_chat):
    return new_chat("/srv/shop")


@pytest.fixture
def scan():
    return scanner.scan


@pytest.fixture
def get(admin):
    def answer(url, **query):
        response = admin.get(url, query)
        assert response.status_code == 200, response.content
        return response.json()

    return answer


@pytest.fixture
def search(get):
    return lambda typed, **filters: get("/api/search", q=typed, **filters)["results"]


@pytest.fixture
def listed(get):
    def ids(**filters):
        return [row["claude_session_id"] for row in get("/api/claude-sessions", **filters)["results"]]

    return ids


@pytest.fixture
def configure(admin):
    def change(key, value):
        response = admin.patch(f"/api/settings/{key}", {"value": value})
        assert response.status_code == 200, response.content

    return change


@pytest.fixture
def exported(admin):
    async def read(response):
        return b"".join([piece async for piece in response.streaming_content]).decode()

    return lambda chat: async_to_sync(read)(admin.get(f"{chat.url}/export", HTTP_ACCEPT="text/markdown"))
