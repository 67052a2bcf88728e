from django.apps.registry import Apps
from django.db import migrations

GO_ON = "Your last turn was cut short, through no fault of yours. Go on from where you stopped."


def fill(apps: Apps, editor: object) -> None:
    """Lets the turns of running agents be linked to their prompts, as they are found in the transcripts."""
    prompts = apps.get_model("sessions_app", "QueuedPrompt").objects
    spans = apps.get_model("sessions_app", "ConversationSpan").objects
    for go_on in prompts.filter(text=GO_ON, position__lt=0):
        earlier = prompts.filter(session=go_on.session_id, sent_at__lte=go_on.created_at).exclude(text=GO_ON)
        go_on.kind, go_on.continues = "go_on", earlier.order_by("sent_at").last()
        go_on.save()
    for launch in apps.get_model("sessions_app", "Launch").objects.filter(state="running"):
        span = spans.filter(session_id=launch.session_id).order_by("since").last()
        since = max(launch.started_at or launch.created_at, span.since if span else launch.created_at)
        typed = prompts.filter(session=launch.session_id, sent_at__gte=since)
        launch.typed_prompt = typed.order_by("sent_at").last()
        launch.save()


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0011_turns")]

    operations = [migrations.RunPython(fill)]
