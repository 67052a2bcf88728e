from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worktrees", "0007_pool_host"),
    ]

    operations = [
        migrations.AddField(
            model_name="worktree",
            name="brought_bytes",
            field=models.BigIntegerField(
                db_default=0,
                default=0,
                help_text="Of the commits that have come to the project from its pool.",
            ),
        ),
    ]
