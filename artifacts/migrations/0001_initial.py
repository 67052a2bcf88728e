import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models

from core.fulltext import FullTextIndex


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0003_keyed_requests"),
    ]

    operations = [
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("artifact-local", "artifact-local"),
                            ("artifact-hosted", "artifact-hosted"),
                            ("document", "document"),
                            ("image", "image"),
                            ("generic-url", "generic-url"),
                        ],
                        max_length=32,
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                ("local_path", models.TextField(null=True)),
                ("published_url", models.TextField(null=True)),
                ("created_at", models.DateTimeField()),
                ("deleted_at", models.DateTimeField(null=True)),
                ("updated_at", models.DateTimeField()),
                ("agent_id", models.CharField(blank=True, max_length=100)),
                ("message_id", models.CharField(blank=True, max_length=40)),
                ("sha256", models.CharField(max_length=64, null=True)),
                ("size", models.BigIntegerField(null=True)),
                ("stored_at", models.DateTimeField(null=True)),
                ("excerpt", models.TextField(blank=True)),
                ("version_count", models.IntegerField(default=0)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_column="claude_session_id",
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.conversation",
                    ),
                ),
            ],
            options={
                "db_table": "artifacts",
                "ordering": ["-updated_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Screenshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_id", models.BigIntegerField(db_index=True, null=True)),
                ("note", models.CharField(blank=True, max_length=2000)),
                ("context", models.CharField(blank=True, max_length=2000)),
                ("source", models.CharField(blank=True, max_length=40)),
                ("created_by", models.CharField(max_length=150)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("filename", models.CharField(max_length=64, unique=True)),
                ("media_type", models.CharField(max_length=20)),
                ("size", models.BigIntegerField()),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("sha256", models.CharField(max_length=64)),
                ("annotated_at", models.DateTimeField(null=True)),
                ("category", models.CharField(blank=True, max_length=64)),
                ("ai_description", models.TextField(blank=True)),
                ("ai_tags", models.JSONField(default=list)),
                ("visible_text", models.TextField(blank=True)),
                (
                    "tag_status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("working", "Working"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("off", "Off"),
                        ],
                        db_index=True,
                        max_length=16,
                    ),
                ),
                ("tag_error", models.TextField(blank=True)),
                ("tag_cost_usd", models.FloatField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.project",
                    ),
                ),
            ],
            options={
                "db_table": "screenshots",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("size", models.BigIntegerField()),
                ("made_at", models.DateTimeField()),
                ("agent_id", models.CharField(blank=True, max_length=100)),
                ("message_id", models.CharField(blank=True, max_length=40)),
                (
                    "artifact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="artifacts.artifact",
                    ),
                ),
            ],
            options={
                "db_table": "artifact_versions",
                "ordering": ["made_at", "id"],
            },
        ),
        migrations.AddIndex(
            model_name="artifact",
            index=models.Index(fields=["-updated_at", "-id"], name="newest_artifacts"),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.UniqueConstraint(
                models.F("conversation"),
                django.db.models.functions.comparison.Coalesce("published_url", "local_path"),
                name="one_row_per_artifact",
            ),
        ),
        FullTextIndex("screenshot_text").migration(),
    ]
