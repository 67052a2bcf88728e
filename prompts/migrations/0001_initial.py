import django.db.models.deletion
from django.db import migrations, models

from core.fulltext import FullTextIndex


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0003_keyed_requests"),
    ]

    operations = [
        migrations.CreateModel(
            name="SavedPrompt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("body", models.TextField()),
                ("category", models.CharField(blank=True, max_length=64)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("use_count", models.BigIntegerField(default=0)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                ("created_by", models.CharField(max_length=150)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.project",
                    ),
                ),
            ],
            options={
                "db_table": "prompts",
                "ordering": ["-use_count", "-updated_at", "-id"],
            },
        ),
        FullTextIndex("prompt_text").migration(),
    ]
