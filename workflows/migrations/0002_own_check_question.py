from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflows", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="workflowrun",
            name="question",
            field=models.CharField(
                blank=True,
                choices=[
                    ("fork", "Fork"),
                    ("approval", "Approval"),
                    ("verdict", "Verdict"),
                    ("edits", "Edits"),
                    ("own_check", "Own Check"),
                ],
                help_text="Its card's.",
                max_length=16,
            ),
        ),
    ]
