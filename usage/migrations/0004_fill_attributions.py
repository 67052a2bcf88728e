from collections import defaultdict

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations


def fill(apps: Apps, editor: object) -> None:
    """Gives each conversation to those whose sessions held it. The audit log knows a deleted one's owner."""
    names = dict(apps.get_model(settings.AUTH_USER_MODEL).objects.values_list("pk", "username"))
    user_ids = {name: pk for pk, name in names.items()}
    created = apps.get_model("core", "AuditEvent").objects.filter(action="session.create")
    makers = {
        target.partition(":")[0]: user_ids.get(actor)
        for target, actor in created.values_list("target", "actor")
    }
    rows = apps.get_model("sessions_app", "Session").objects.values_list("pk", "owner", "project", named=True)
    sessions = {row.pk: row for row in rows}
    holders: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for span in apps.get_model("sessions_app", "ConversationSpan").objects.order_by("since", "id"):
        holders[span.claude_session_id].append((int(span.since.timestamp()), span.session_id))

    attribution = apps.get_model("usage", "Attribution")
    found = []
    linked = apps.get_model("core", "Conversation").objects.exclude(session_id=None)
    for name, last_id, project_id in linked.values_list("pk", "session_id", "project"):
        for position, (since, session_id) in enumerate(holders[name] or [(0, last_id or 0)]):
            session = sessions.get(session_id)
            user_id = session.owner if session else makers.get(f"session {session_id}")
            found.append(
                attribution(
                    claude_session_id=name,
                    since=since if position else 0,
                    session_id=session_id,
                    user_id=user_id,
                    username=names.get(user_id or 0, ""),
                    project_id=session.project if session else project_id,
                )
            )
    attribution.objects.bulk_create(found, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("usage", "0003_attributions"), ("sessions_app", "0006_conversation_spans")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
