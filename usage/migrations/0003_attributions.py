from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("usage", "0002_side_requests"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attribution",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claude_session_id", models.CharField(db_index=True, max_length=36)),
                (
                    "since",
                    models.BigIntegerField(help_text="Seconds since the epoch, or zero from its start."),
                ),
                ("session_id", models.BigIntegerField(db_index=True)),
                ("user_id", models.BigIntegerField(db_index=True, null=True)),
                (
                    "username",
                    models.CharField(blank=True, help_text="For when the user is deleted.", max_length=150),
                ),
                ("project_id", models.BigIntegerField(db_index=True, null=True)),
                ("shared_budget_id", models.BigIntegerField(db_index=True, null=True)),
                (
                    "ancestors",
                    models.TextField(blank=True, help_text="The sessions above its own, as /1//5/."),
                ),
            ],
            options={
                "db_table": "usage_attributions",
                "ordering": ["id"],
            },
        ),
    ]
