import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("core", "0010_tasks_that_launch"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                help_text="Nobody else can launch on it, or steer a session that runs on it.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="private_accounts",
                to=settings.AUTH_USER_MODEL,
                verbose_name="private to",
            ),
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="profile",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("git_name", models.CharField(blank=True, max_length=200)),
                ("git_email", models.CharField(blank=True, max_length=254)),
                (
                    "forge_url",
                    models.CharField(
                        blank=True, help_text="The only site that gets the token.", max_length=300
                    ),
                ),
                ("forge_token_enc", core.models.fields.SealedField(blank=True, editable=False)),
                (
                    "default_account",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="default_of",
                        to="core.account",
                    ),
                ),
            ],
            options={
                "db_table": "profiles",
            },
        ),
        migrations.CreateModel(
            name="SignOn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.CharField(max_length=300)),
                ("subject", models.CharField(max_length=255)),
                ("refresh_token_enc", core.models.fields.SealedField(blank=True, editable=False)),
                ("confirmed_at", models.DateTimeField(help_text="When the provider last said who this is.")),
                (
                    "admitted_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="`commander admit` has made them an admin, whatever their groups.",
                        null=True,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_ons",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "sign-on",
                "db_table": "sign_ons",
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "subject"), name="one_user_a_subject"),
                    models.UniqueConstraint(fields=("issuer", "user"), name="one_subject_a_user"),
                ],
            },
        ),
    ]
