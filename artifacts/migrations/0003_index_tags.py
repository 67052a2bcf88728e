from django.apps.registry import Apps
from django.db import migrations

from core.fulltext import Document, FullTextIndex


def index_again(apps: Apps, editor: object) -> None:
    """With each screenshot's context and tags, and the spellings that the index has gained."""
    columns = ("pk", "ai_tags", "ai_description", "note", "visible_text", "category", "context")
    rows = apps.get_model("artifacts", "Screenshot").objects.values_list(*columns)
    FullTextIndex("screenshot_text").add(
        Document(pk, "\n".join([*texts, *tags])) for pk, tags, *texts in rows
    )


class Migration(migrations.Migration):
    dependencies = [("artifacts", "0002_late_copies")]

    operations = [migrations.RunPython(index_again, migrations.RunPython.noop)]
