from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def forget(apps: Apps, editor: object) -> None:
    """Only each session's latest launch has become a row. The cards of earlier ones ended with them."""
    known = apps.get_model("sessions_app", "Launch").objects.values("pk")
    earlier = (
        apps.get_model("inbox", "Card").objects.exclude(launch_id__isnull=True).exclude(launch_id__in=known)
    )
    earlier.filter(state="pending").update(state="withdrawn", closed_at=timezone.now())
    earlier.update(launch_id=None)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0002_unsent_notifications"), ("sessions_app", "0010_session_launch")]

    operations = [migrations.RunPython(forget)]
