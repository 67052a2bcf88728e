import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0010_session_launch"),
    ]

    operations = [
        migrations.AddField(
            model_name="launch",
            name="typed_prompt",
            field=models.ForeignKey(
                blank=True,
                help_text="The last one that was typed, until its turn ends.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="sessions_app.queuedprompt",
            ),
        ),
        migrations.AddField(
            model_name="queuedprompt",
            name="continues",
            field=models.ForeignKey(
                blank=True,
                help_text="The prompt whose turn it takes up.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="continuations",
                to="sessions_app.queuedprompt",
            ),
        ),
        migrations.AddField(
            model_name="queuedprompt",
            name="held_at",
            field=models.DateTimeField(blank=True, help_text="When an open editor last held it.", null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="paused_by",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AlterField(
            model_name="queuedprompt",
            name="kind",
            field=models.CharField(
                choices=[
                    ("boot", "Boot"),
                    ("message", "Message"),
                    ("command", "Command"),
                    ("go_on", "Go On"),
                ],
                default="message",
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_id", models.CharField(db_index=True, max_length=36)),
                ("key", models.CharField(max_length=64)),
                ("start_offset", models.BigIntegerField(blank=True, null=True)),
                ("end_offset", models.BigIntegerField(blank=True, null=True)),
                ("prompt", models.TextField(blank=True, help_text="Of a boot prompt, only the task.")),
                ("answer", models.TextField(blank=True)),
                (
                    "summary",
                    models.CharField(blank=True, help_text="The answer's start, masked.", max_length=300),
                ),
                (
                    "has_output",
                    models.BooleanField(default=False, help_text="The model has responded to its prompt."),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[("done", "Done"), ("failed", "Failed"), ("interrupted", "Interrupted")],
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Masked.")),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("limit", "limit"),
                            ("login", "login"),
                            ("account", "account"),
                            ("model", "model"),
                            ("other", "other"),
                        ],
                        max_length=16,
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField()),
                (
                    "launch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="sessions_app.launch",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        blank=True,
                        help_text="The queued prompt that it works on. Null if a person typed its prompt.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="turns",
                        to="sessions_app.queuedprompt",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "db_table": "turns",
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="session",
            name="last_turn",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="sessions_app.turn",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="paused_after",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="sessions_app.turn",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("session", "key"), name="one_row_a_turn"),
        ),
    ]
