from django.db import migrations, models

MOVED = (
    *("mode", "options", "daemon_short", "config_dir", "cwd", "command", "warnings", "receipt", "undo"),
    *("pid", "holder_pid", "launched_at", "stopped_at", "exit_code", "exit_message"),
)


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0009_fill_launches")]

    operations = [
        *(migrations.RemoveField("session", name) for name in MOVED),
        migrations.RenameField("session", "launch_id", "launch"),
        migrations.AlterField(
            "session",
            "launch",
            models.OneToOneField(
                "sessions_app.launch", models.SET_NULL, null=True, blank=True, related_name="+"
            ),
        ),
    ]
