import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_token_scopes"),
        ("sessions_app", "0013_unread"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="launch",
            name="sandbox_auto_allow",
            field=models.BooleanField(default=False, help_text="Sandboxed commands ask nobody."),
        ),
        migrations.CreateModel(
            name="LaunchChoices",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("choices", models.JSONField(default=dict)),
                ("chosen_at", models.DateTimeField(auto_now=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "launch choices",
                "db_table": "launch_choices",
                "ordering": ["-chosen_at"],
                "constraints": [
                    models.UniqueConstraint(fields=("user", "project"), name="one_row_of_launch_choices")
                ],
            },
        ),
    ]
