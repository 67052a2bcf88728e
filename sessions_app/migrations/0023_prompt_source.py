from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0022_is_evaluation"),
    ]

    operations = [
        migrations.AddField(
            model_name="queuedprompt",
            name="source",
            field=models.CharField(
                blank=True,
                choices=[("person", "Person"), ("review", "Review")],
                db_default="",
                default="",
                help_text="Empty for a program's own words.",
                max_length=16,
            ),
        ),
    ]
