from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worktrees", "0003_landed"),
    ]

    operations = [
        migrations.AddField(
            model_name="worktree",
            name="had_sandbox",
            field=models.BooleanField(
                db_default=False, default=False, help_text="A sandboxed agent has been launched in it."
            ),
        ),
    ]
