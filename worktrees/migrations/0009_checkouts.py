import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0012_former_project_path"),
        ("worktrees", "0008_brought_bytes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Checkout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "job",
                    models.UUIDField(default=uuid.uuid4, help_text="Names its folder and its processes."),
                ),
                ("slot", models.PositiveSmallIntegerField()),
                ("commit", models.CharField(max_length=64)),
                ("path", models.TextField(blank=True, help_text="Empty until it is made.")),
                (
                    "pristine_path",
                    models.TextField(blank=True, help_text="A bare copy, which its agent cannot reach."),
                ),
                (
                    "subfolder",
                    models.TextField(blank=True, help_text="Where the project is within its repository."),
                ),
                (
                    "session_id",
                    models.BigIntegerField(blank=True, help_text="The one that works in it.", null=True),
                ),
                (
                    "pool_host",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.host",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
            ],
            options={
                "db_table": "checkouts",
                "ordering": ["id"],
            },
        ),
    ]
