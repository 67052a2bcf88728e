from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worktrees", "0002_starts"),
    ]

    operations = [
        migrations.AddField(
            model_name="worktree",
            name="landed_at",
            field=models.DateTimeField(blank=True, help_text="Null again once new work follows.", null=True),
        ),
        migrations.AddField(
            model_name="worktree",
            name="landed_commit",
            field=models.CharField(
                blank=True, db_default="", help_text="Its own last commit that is in the base.", max_length=64
            ),
        ),
    ]
