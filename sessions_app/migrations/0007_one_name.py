import re

from django.apps.registry import Apps
from django.db import migrations

from core.fulltext import Document, FullTextIndex

TITLE_RANK = 2**33 - 2


def share_names(apps: Apps, editor: object) -> None:
    """Gives each session and its current conversation one name, as `sessions_app.naming` does."""
    sessions = apps.get_model("sessions_app", "Session").objects
    conversations = apps.get_model("core", "Conversation").objects
    defaults = {
        "Claude Code",
        "Shell",
        *apps.get_model("personas", "Persona").objects.values_list("name", flat=True),
    }
    known = {row[0]: row[1:] for row in conversations.values_list("pk", "name", "outline__title")}
    columns = ("pk", "title", "persona_id", "options", "claude_session_id")
    for session_id, title, persona_id, options, conversation_id in list(sessions.values_list(*columns)):
        name, written = known.get(conversation_id, ("", None))
        is_default = title in defaults or re.sub(r" \d+$", "", title) in defaults
        takes_written = (is_default and (persona_id is None or options.get("task"))) or (
            written and title == written[:80]  # as a resume from History named it
        )
        if not name and not takes_written:
            conversations.filter(pk=conversation_id).update(name=title)
        elif not name and written:
            sessions.filter(pk=session_id).update(title=written)


def index_titles(apps: Apps, editor: object) -> None:
    outlines = apps.get_model("transcripts", "Outline").objects
    FullTextIndex("title_text").add(
        Document(file_id, name or title, TITLE_RANK)
        for file_id, name, title, first_prompt in outlines.values_list(
            "file_id", "conversation__name", "title", "first_prompt"
        )
        if not first_prompt.startswith((name or title).removesuffix("…"))
    )


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0006_conversation_spans"),
        ("transcripts", "0004_purges_and_titles"),
    ]

    operations = [
        migrations.RunPython(share_names, migrations.RunPython.noop),
        migrations.RunPython(index_titles, migrations.RunPython.noop),
    ]
