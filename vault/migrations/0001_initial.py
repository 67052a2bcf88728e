from django.db import migrations, models

import core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Integration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("provider", models.CharField(max_length=32)),
                ("enabled", models.BooleanField(default=True)),
                ("base_url", models.CharField(blank=True, max_length=2000)),
                ("org_id", models.CharField(blank=True, max_length=2000)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("secrets_enc", core.models.SealedField(blank=True, editable=False)),
                ("secret_hints", models.JSONField(blank=True, default=dict, editable=False)),
                (
                    "health_status",
                    models.CharField(
                        choices=[
                            ("ok", "OK"),
                            ("auth_ok", "Recognised, with limited rights"),
                            ("auth_error", "Refused"),
                            ("unreachable", "Unreachable"),
                            ("error", "Error"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=16,
                    ),
                ),
                ("health_message", models.CharField(blank=True, max_length=500)),
                ("health_count", models.IntegerField(blank=True, null=True)),
                ("health_checked_at", models.DateTimeField(blank=True, null=True)),
                ("models_seen", models.JSONField(blank=True, default=list, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "db_table": "external_integrations",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="VaultEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("name_key", models.CharField(editable=False, max_length=800, unique=True)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("login", "Login"),
                            ("api_key", "API key"),
                            ("token", "Token"),
                            ("database", "Database"),
                            ("ssh", "SSH"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=16,
                    ),
                ),
                ("username", models.CharField(blank=True, max_length=300)),
                ("url", models.CharField(blank=True, max_length=2000, verbose_name="URL")),
                ("notes", models.TextField(blank=True, help_text="Not encrypted.", max_length=10000)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("secret_enc", core.models.SealedField(blank=True, editable=False)),
                (
                    "created_by",
                    models.CharField(
                        choices=[("agent", "Agent"), ("operator", "Operator")],
                        default="operator",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("rotated_at", models.DateTimeField(blank=True, editable=False, null=True)),
                ("last_revealed_at", models.DateTimeField(blank=True, editable=False, null=True)),
                ("reveal_count", models.PositiveIntegerField(default=0, editable=False)),
            ],
            options={
                "verbose_name_plural": "vault entries",
                "db_table": "vault_entries",
                "ordering": ["name_key"],
            },
        ),
    ]
