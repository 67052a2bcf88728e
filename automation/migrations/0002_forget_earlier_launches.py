from django.apps.registry import Apps
from django.db import migrations


def forget(apps: Apps, editor: object) -> None:
    """Only each session's latest launch has become a row."""
    known = apps.get_model("sessions_app", "Launch").objects.values("pk")
    for name in ("Task", "Run"):
        apps.get_model("automation", name).objects.exclude(launch_id__in=known).update(launch_id=None)


class Migration(migrations.Migration):
    dependencies = [("automation", "0001_initial"), ("sessions_app", "0010_session_launch")]

    operations = [migrations.RunPython(forget)]
