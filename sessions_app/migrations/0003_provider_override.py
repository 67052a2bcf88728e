from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0002_persona_snapshot"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="provider_override",
            field=models.CharField(blank=True, max_length=100),
        ),
    ]
