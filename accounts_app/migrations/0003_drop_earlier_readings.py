from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F


def drop(apps: Apps, editor: object) -> None:
    """Only each session's latest launch has become a row. What an earlier one reported is out of date."""
    for name in ("Vitals", "Stall"):
        readings = apps.get_model("accounts_app", name).objects
        readings.exclude(pk__in=readings.filter(launch_id=F("session__launch")).values("pk")).delete()


class Migration(migrations.Migration):
    dependencies = [("accounts_app", "0002_trouble"), ("sessions_app", "0010_session_launch")]

    operations = [migrations.RunPython(drop)]
