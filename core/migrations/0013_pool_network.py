from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0012_former_project_path"),
    ]

    operations = [
        migrations.AddField(
            model_name="pool",
            name="open_network",
            field=models.BooleanField(
                default=False,
                help_text="Filters nothing, so agents reach the local network and a cloud's metadata address.",
            ),
        ),
        migrations.AddField(
            model_name="pool",
            name="reachable",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="What agents may reach besides the public web, such as 10.0.4.0/24 or db.internal:5432.",
            ),
        ),
    ]
