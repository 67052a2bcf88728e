from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("transcripts", "0006_archive_fingerprints")]

    operations = [migrations.RenameField("scancursor", "seal", "fingerprint")]
