from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts_app", "0003_drop_earlier_readings")]

    operations = [
        migrations.RenameField("vitals", "launch_id", "launch"),
        migrations.AlterField(
            "vitals", "launch", models.ForeignKey("sessions_app.launch", models.CASCADE, related_name="+")
        ),
        migrations.RenameField("stall", "launch_id", "launch"),
        migrations.AlterField(
            "stall", "launch", models.ForeignKey("sessions_app.launch", models.CASCADE, related_name="+")
        ),
    ]
