from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0019_shared_budgets"),
    ]

    operations = [
        migrations.AddField(
            model_name="baseline",
            name="parents_commit",
            field=models.CharField(
                blank=True,
                db_default="",
                help_text="In a child's own worktree: what it was given.",
                max_length=64,
            ),
        ),
    ]
