from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts_app", "0004_launch_keys")]

    operations = [migrations.RenameModel("Standing", "AccountState")]
