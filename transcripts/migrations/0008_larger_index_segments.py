from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# FTS5 keeps these in the index. `core.fulltext.segments` says what they are for.
SETTINGS = {"hashsize": 64 << 20, "automerge": 16, "crisismerge": 1000}


def configure(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite":
        for name, value in SETTINGS.items():
            editor.execute(
                "INSERT INTO transcript_text (transcript_text, rank) VALUES (%s, %s)", [name, value]
            )


class Migration(migrations.Migration):
    dependencies = [("transcripts", "0007_cursor_fingerprints")]

    operations = [migrations.RunPython(configure, migrations.RunPython.noop)]
