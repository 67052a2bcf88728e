from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("transcripts", "0005_masking_pass")]

    operations = [
        migrations.AddField(
            model_name="archivedfile",
            name="fingerprint",
            field=models.CharField(
                blank=True,
                help_text="Tells that the file has only grown, without reading it all.",
                max_length=64,
            ),
        )
    ]
