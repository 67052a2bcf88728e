from typing import Any

from django.db import migrations


def start_histories(apps: Any, schema_editor: Any) -> None:
    personas = apps.get_model("personas", "Persona").objects.filter(prompt_version=0)
    for persona in personas:
        persona.history.create(version=1, prompt=persona.current_prompt, note="created", author="(factory)")
    personas.update(prompt_version=1)


class Migration(migrations.Migration):
    dependencies = [("personas", "0002_registry")]

    operations = [migrations.RunPython(start_histories, migrations.RunPython.noop)]
