from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0021_ancestors"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="is_evaluation",
            field=models.BooleanField(
                db_default=False, default=False, help_text="An evaluation's run, which only its report shows."
            ),
        ),
    ]
