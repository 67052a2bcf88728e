from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worktrees", "0004_checks"),
    ]

    operations = [
        migrations.AddField(
            model_name="worktree",
            name="first_branch",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="Empty until it leaves that one.",
                max_length=200,
            ),
        ),
    ]
