from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0003_worktree_parent")]

    operations = [
        migrations.AddField(
            model_name="handoff",
            name="sent_turn_id",
            field=models.BigIntegerField(
                blank=True, help_text="The turn that was last sent back.", null=True
            ),
        ),
    ]
