"""Previews of a launch, for the persona editor and the launch-config route."""

from typing import Any

from django.conf import settings

from claude_code.launching import launch, tunables
from core import accounts, nodes
from core.models import Project
from personas import descriptor
from personas.models import Persona
from sessions_app.launch import plan
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Session


def of_persona(persona: Persona) -> plan.LaunchPlan:
    """What a persona would launch as: on the default account, in the project that was used last."""
    latest = Session.objects.filter(project__host=None).select_related("project").only("project").first()
    project = latest.project if latest else Project.objects.filter(host=None).first()
    if project is None or nodes.local().folders.is_gone(project.path):
        project = Project(path=str(settings.HOME))
    account = accounts.find_default_for(None, None) or accounts.default_on(None)
    return plan.preview(
        Session(project=project, persona=persona, account=account, owner=account.owner), LaunchOptions()
    )


def launch_config(session: Session) -> dict[str, Any]:
    result = plan.preview(session, LaunchOptions())
    config, receipt = result.context.recipe.config, result.receipt
    emitted = tunables.emit(descriptor.get(), config)
    return {
        "enabled": config.enabled,
        "flags": list(emitted.flags),
        "settings": emitted.settings,
        "settingsPath": str(result.context.runtime / launch.SETTINGS_FILE) if emitted.settings else None,
        "bootCommands": list(emitted.commands),
        "config": list(config.choices.values()),
        "agents": receipt["agents"],
        "agentsGated": receipt["agents_gated"],
        "dropped": receipt["dropped"],
    }
