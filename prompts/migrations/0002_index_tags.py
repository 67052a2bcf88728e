from django.apps.registry import Apps
from django.db import migrations

from core.fulltext import Document, FullTextIndex


def index_again(apps: Apps, editor: object) -> None:
    """With each prompt's tags, and the spellings that the index has gained."""
    FullTextIndex("prompt_text").add(
        Document(prompt.pk, "\n".join([prompt.title, prompt.body, prompt.category, *prompt.tags]))
        for prompt in apps.get_model("prompts", "SavedPrompt").objects.all()
    )


class Migration(migrations.Migration):
    dependencies = [("prompts", "0001_initial")]

    operations = [migrations.RunPython(index_again, migrations.RunPython.noop)]
