import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_token_scopes"),
        ("inbox", "0006_notify_of_turns"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="rule",
            field=models.TextField(blank=True, help_text="The rule that names its request, if one does."),
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rule", models.TextField(help_text="In Claude Code's notation.")),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the rule, which may be too long for an index.", max_length=64
                    ),
                ),
                ("author", models.CharField(max_length=150)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "uses",
                    models.PositiveIntegerField(default=0, help_text="How many requests it has allowed."),
                ),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.project"
                    ),
                ),
            ],
            options={
                "db_table": "project_rules",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "digest"), name="one_rule_a_request")
                ],
            },
        ),
        migrations.CreateModel(
            name="RuleTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="Of the rule that would allow the request.", max_length=64),
                ),
                ("times_allowed", models.PositiveIntegerField(default=0)),
                (
                    "is_ruled_out",
                    models.BooleanField(
                        default=False,
                        help_text="The request was denied, its offer dismissed or its rule revoked.",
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
                "db_table": "rule_tallies",
                "constraints": [
                    models.UniqueConstraint(fields=("project", "digest"), name="one_tally_a_request")
                ],
            },
        ),
    ]
