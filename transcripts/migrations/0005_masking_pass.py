from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("transcripts", "0004_purges_and_titles"),
    ]

    operations = [
        migrations.CreateModel(
            name="MaskingPass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(
                        help_text="Of the secrets' ciphertexts, and of the rules.", max_length=64
                    ),
                ),
                (
                    "below",
                    models.BigIntegerField(default=0, help_text="Texts with a lower key are still to do."),
                ),
            ],
            options={
                "db_table": "masking_pass",
            },
        ),
    ]
