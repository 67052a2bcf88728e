from typing import Any

from django.db import migrations


def scope_tokens(apps: Any, schema_editor: Any) -> None:
    """Only the holder of the subscribers' tokens has this permission, whatever its name is now."""
    apps.get_model("core", "ApiToken").objects.filter(
        user__user_permissions__content_type__app_label="governance",
        user__user_permissions__codename="read_manifest",
    ).update(scope="manifest")


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("core", "0005_token_scopes"),
        ("governance", "0001_initial"),
    ]

    operations = [migrations.RunPython(scope_tokens, migrations.RunPython.noop)]
