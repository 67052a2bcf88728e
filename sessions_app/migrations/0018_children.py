import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0017_hosts"),
    ]

    operations = [
        migrations.AddField(
            model_name="launch",
            name="confinement",
            field=models.JSONField(blank=True, help_text="What its agent may do.", null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="ceiling",
            field=models.JSONField(
                blank=True,
                help_text="A child's: what its parent might do. See launch/confinement.py.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="gives_verdict",
            field=models.BooleanField(db_default=False, default=False, help_text="It has the verdict tool."),
        ),
        migrations.AddField(
            model_name="session",
            name="parent",
            field=models.ForeignKey(
                blank=True,
                help_text="It started this.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="children",
                to="sessions_app.session",
            ),
        ),
    ]
