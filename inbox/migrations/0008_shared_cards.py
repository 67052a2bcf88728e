from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0007_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="held_ids",
            field=models.JSONField(
                blank=True, db_default=[], default=list, help_text="More sessions that it holds."
            ),
        ),
        migrations.AddField(
            model_name="card",
            name="user_ids",
            field=models.JSONField(
                blank=True,
                help_text="Whom one without a session is for, besides admins. Null is everyone.",
                null=True,
            ),
        ),
    ]
