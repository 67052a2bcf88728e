from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0020_parents_commit"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="ancestor_ids",
            field=models.JSONField(
                blank=True,
                db_default=[],
                default=list,
                help_text="It draws on their caps, whoever is deleted between.",
            ),
        ),
    ]
