from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("automation", "0002_forget_earlier_launches")]

    operations = [
        migrations.RenameField("task", "launch_id", "launch"),
        migrations.AlterField(
            "task",
            "launch",
            models.ForeignKey(
                "sessions_app.launch", models.SET_NULL, null=True, blank=True, related_name="+"
            ),
        ),
        migrations.RenameField("run", "launch_id", "launch"),
        migrations.AlterField(
            "run",
            "launch",
            models.ForeignKey(
                "sessions_app.launch", models.SET_NULL, null=True, blank=True, related_name="+"
            ),
        ),
    ]
