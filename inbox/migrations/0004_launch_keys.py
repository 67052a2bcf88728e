from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inbox", "0003_forget_earlier_launches")]

    operations = [
        migrations.RenameField("card", "launch_id", "launch"),
        migrations.AlterField(
            "card",
            "launch",
            models.ForeignKey(
                "sessions_app.launch",
                models.CASCADE,
                null=True,
                blank=True,
                related_name="+",
                help_text="The card goes when this launch ends.",
            ),
        ),
    ]
