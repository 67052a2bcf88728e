from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0004_launch_keys"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="group",
            field=models.CharField(
                blank=True, help_text="The same for cards that ask the same.", max_length=64
            ),
        ),
    ]
