"""A session and its conversation have one name."""

import pytest

from core.models import Project
from sessions_app import conversations, services
from sessions_app.models import Session


@pytest.fixture
def hold(tmp_path):
    """Has a session, by default a new one, take up a chat."""
    project = Project.objects.create(path=str(tmp_path))

    def link(chat, session=None, **fields):
        session = session or services.create(actor="test", project=project, **fields)
        session.refresh_from_db()
        conversations.link(session, chat.sid)
        Session.objects.filter(pk=session.pk).update(claude_session_id=chat.sid)
        return session

    return link


@pytest.fixture
def names(scan, get, search):
    def everywhere(session, chat):
        scan()
        (hit,) = search("okapi", conversation=chat.sid, kind="user")
        return {get(f"/api/sessions/{session.pk}")["title"], get(chat.url)["title"], hit["title"]}

    return everywhere


def titled(chat, title):
    return chat.user("okapi").record("ai-title", aiTitle=title)


def test_a_chosen_title_names_each_of_the_sessions_conversations(hold, new_chat, names):
    first, second = titled(new_chat(), "By the model"), titled(new_chat(), "After a clear")
    session = hold(first, title="Refunds")
    assert names(session, first) == {"Refunds"}
    assert names(hold(second, session), second) == {"Refunds"}
    assert names(session, second.record("custom-title", customTitle="By /rename")) == {"By /rename"}


def test_an_untitled_session_follows_its_conversations_title(hold, new_chat, names, admin, scan):
    first, second = new_chat().user("okapi"), new_chat()
    session = hold(first)
    assert names(session, first) == {"okapi"}
    assert names(session, first.record("ai-title", aiTitle="Count okapis")) == {"Count okapis"}
    assert hold(second, session).title == "Claude Code"
    second.user("<command-name>/clear</command-name>")
    scan()
    assert Session.objects.get().title == "Claude Code"
    assert names(session, titled(second, "Feed them")) == {"Feed them"}
    for title, expected in (("Mine", "Mine"), ("", "Feed them")):
        admin.patch(f"/api/sessions/{session.pk}", {"title": title})
        assert names(session, second) == {expected}


def test_a_persona_without_a_task_is_not_named_after_its_prompt(hold, chat, names):
    session = hold(chat, persona_id="tester")
    assert names(session, titled(chat, "The tester's role")) == {"Tester"}
