import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_token_scopes"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="check_after_turn",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Run the check after each turn that changed files."
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="check_command",
            field=models.TextField(
                blank=True,
                db_default="",
                default="",
                help_text="A shell command that exits with 0 if a worktree's files are good.",
                max_length=10000,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="check_rounds",
            field=models.PositiveSmallIntegerField(
                blank=True,
                db_default=0,
                default=0,
                help_text="How many times in a row such a check's failure goes back to the agent by itself.",
                validators=[django.core.validators.MaxValueValidator(10)],
            ),
        ),
    ]
