from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("personas", "0004_default_budget")]

    operations = [
        migrations.AddField(
            model_name="persona",
            name="requires_pool",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
