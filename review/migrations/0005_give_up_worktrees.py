from django.db import migrations


class Migration(migrations.Migration):
    """The tables stay. `worktrees` and `sessions_app` take them over."""

    dependencies = [("review", "0004_sent_turn")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("Baseline"), migrations.DeleteModel("Worktree")]
        )
    ]
