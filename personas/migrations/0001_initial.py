from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Persona",
            fields=[
                ("id", models.SlugField(max_length=64, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                ("role", models.CharField(blank=True, max_length=200)),
                ("emoji", models.CharField(blank=True, max_length=32)),
                ("color", models.CharField(blank=True, max_length=64)),
                ("bg_color", models.CharField(blank=True, max_length=64)),
                ("description", models.TextField(blank=True)),
                ("shortcut", models.CharField(blank=True, max_length=1)),
                ("sort_order", models.IntegerField(default=1000)),
                ("enabled", models.BooleanField(default=True)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("current_prompt", models.TextField(blank=True)),
                ("default_sandbox", models.BooleanField(blank=True, null=True)),
                ("default_dangerous", models.BooleanField(blank=True, null=True)),
                ("default_polling", models.BooleanField(blank=True, null=True)),
                ("task_owner", models.CharField(blank=True, max_length=64)),
                ("skill_tags", models.JSONField(blank=True, default=list)),
                ("subagent_eligible", models.BooleanField(default=False)),
                ("can_use_subagents", models.BooleanField(default=True)),
                ("publish_to_registry", models.BooleanField(default=False)),
                (
                    "source",
                    models.CharField(
                        choices=[("builtin", "Builtin"), ("local", "Local"), ("governed", "Governed")],
                        default="local",
                        max_length=16,
                    ),
                ),
                ("factory_version", models.PositiveIntegerField(default=0)),
                ("operator_modified", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "db_table": "personas",
                "ordering": ["sort_order", "id"],
            },
        ),
    ]
