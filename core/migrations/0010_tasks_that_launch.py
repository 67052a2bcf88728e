import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0009_host_program"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="max_running_tasks",
            field=models.PositiveSmallIntegerField(
                blank=True,
                db_default=3,
                default=3,
                help_text="How many tasks with a session of their own run at once. With 0, none starts.",
                validators=[django.core.validators.MaxValueValidator(50)],
            ),
        ),
    ]
