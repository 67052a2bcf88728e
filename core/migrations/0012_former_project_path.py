from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0011_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="former_project_path",
            field=models.TextField(
                blank=True,
                db_default="",
                default="",
                help_text="The folder of its project, once that is deleted.",
            ),
        ),
    ]
