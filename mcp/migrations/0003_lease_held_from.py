from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("mcp", "0002_connections")]

    operations = [
        migrations.AddField("connectionlease", "held_from", models.BigIntegerField(null=True)),
        migrations.AddField("connectionlease", "is_personal", models.BooleanField(default=False)),
    ]
