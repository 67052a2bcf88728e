from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0008_shared_cards"),
    ]

    operations = [
        migrations.AddField(
            model_name="rule",
            name="confined_only",
            field=models.BooleanField(
                db_default=False, default=False, help_text="It applies only in a sandbox or a pool."
            ),
        ),
        migrations.AddField(
            model_name="ruletally",
            name="confined_only",
            field=models.BooleanField(
                db_default=False, default=False, help_text="It has been allowed only in a sandbox or a pool."
            ),
        ),
    ]
