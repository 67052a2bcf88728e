from django.db import migrations

# FTS5 keeps these in the index. `core.fulltext.segments` says what they are for.
SETTINGS = {"hashsize": 64 << 20, "automerge": 16, "crisismerge": 1000}


def configure(apps, editor):
    if editor.connection.vendor == "sqlite":
        for name, value in SETTINGS.items():
            editor.execute(
                "INSERT INTO transcript_text (transcript_text, rank) VALUES (%s, %s)", [name, value]
            )


class Migration(migrations.Migration):
    dependencies = [("transcripts", "0007_cursor_fingerprints")]

    operations = [migrations.RunPython(configure, migrations.RunPython.noop)]
