from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("personas", "0005_requires_pool"),
    ]

    operations = [
        migrations.AddField(
            model_name="persona",
            name="commander_tools",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
