import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts_app", "0005_account_state"),
        ("core", "0005_token_scopes"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="accountstate",
            name="is_model_limit",
        ),
        migrations.AddField(
            model_name="accountstate",
            name="limited_models",
            field=models.JSONField(
                blank=True, default=list, help_text="Parts of the limited models' names. Empty means all."
            ),
        ),
        migrations.AlterField(
            model_name="accountstate",
            name="account",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="state",
                serialize=False,
                to="core.account",
            ),
        ),
        migrations.AlterField(
            model_name="accountstate",
            name="answered_at",
            field=models.DateTimeField(
                blank=True, help_text="When this limit's card was answered.", null=True
            ),
        ),
    ]
