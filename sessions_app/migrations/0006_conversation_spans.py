import re
from datetime import datetime
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

UUID = "[0-9a-fA-F-]{36}"


def recall_spans(apps: Apps, editor: object) -> None:
    """A launch's audit entry names its conversation. One that began with /clear has only its own row."""
    spans: list[tuple[int | None, str, datetime]] = []
    launches = apps.get_model("core", "AuditEvent").objects.filter(action="session.launch")
    for target, details, at in launches.values_list("target", "details", "at"):
        session = re.match(r"session (\d+):", target)
        named = re.findall(f" --(?:session-id|resume) ({UUID})", details.get("command", ""))
        if session and named:
            spans.append((int(session[1]), named[-1], at))  # a fork names its parent first
    launched = {span[:2] for span in spans}
    linked = apps.get_model("core", "Conversation").objects.exclude(session_id=None)
    spans += [row for row in linked.values_list("session_id", "pk", "created_at") if row[:2] not in launched]
    model: Any = apps.get_model("sessions_app", "ConversationSpan")
    model.objects.bulk_create(
        model(session_id=session_id, claude_session_id=name, since=since) for session_id, name, since in spans
    )


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0004_conversation_names"),
        ("sessions_app", "0005_caps_and_polling"),
    ]

    operations = [
        migrations.CreateModel(
            name="ConversationSpan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_id", models.BigIntegerField(db_index=True)),
                ("claude_session_id", models.CharField(db_index=True, max_length=36)),
                ("since", models.DateTimeField()),
            ],
            options={
                "db_table": "conversation_spans",
                "ordering": ["since", "id"],
            },
        ),
        migrations.RunPython(recall_spans, migrations.RunPython.noop),
    ]
