from django.apps.registry import Apps
from django.db import migrations, models

from core.fulltext import FullTextIndex


def repeat_earlier_purges(apps: Apps, editor: object) -> None:
    """Purges used to leave words in other rows and files. A sweep finishes the ones that are pending."""
    purges = apps.get_model("core", "AuditEvent").objects.filter(
        action__in=["conversation.purge", "conversation.expire"]
    )
    asked = {
        target.removeprefix("conversation ")[:36]: at
        for target, at in purges.order_by("id").values_list("target", "at")
    }
    revived = set(apps.get_model("transcripts", "Outline").objects.values_list("pk", flat=True))
    revived.update(apps.get_model("transcripts", "Trashed").objects.values_list("pk", flat=True))
    pending = apps.get_model("transcripts", "PendingPurge")
    pending.objects.bulk_create(
        pending(pk=name, asked_at=at) for name, at in asked.items() if name not in revived
    )


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0004_conversation_names"),
        ("transcripts", "0003_scanned_roots"),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingPurge",
            fields=[
                ("claude_session_id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("asked_at", models.DateTimeField()),
                ("with_artifacts", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "pending_purges",
            },
        ),
        FullTextIndex("title_text").migration(),
        migrations.RunPython(repeat_earlier_purges, migrations.RunPython.noop),
    ]
