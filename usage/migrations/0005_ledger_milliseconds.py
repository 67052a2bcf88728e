from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("usage", "0004_fill_attributions"),
    ]

    operations = [
        migrations.AddField(
            model_name="ledgerentry",
            name="ms",
            field=models.SmallIntegerField(default=0, help_text="Milliseconds after that second."),
        ),
    ]
