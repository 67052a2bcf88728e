from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("automation", "0003_launch_keys"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="run",
            name="transcript_offset",
        ),
        migrations.RemoveField(
            model_name="task",
            name="transcript_offset",
        ),
    ]
