"""What deleting a persona, a skill pack or an agent file does to this app's rows."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants, Rows
from personas import fleet
from personas.models import CatalogueAgent, Persona, SkillPack

MISSING = "Its file is already gone. It returns to the catalogue if the file does."


def _fleets_with(personas: Rows) -> Q:
    return Q(agent_slug__in=[fleet.slug_of(persona.pk) for persona in personas])


DECLARATIONS: list[Declaration] = [
    Deletable("persona", Persona, "Export it first if you may want it back."),
    Deletable("skill-pack", SkillPack, MISSING),
    Deletable("agent-file", CatalogueAgent, MISSING),
    Dependants("personas.PromptVersion.persona", Consequence.DELETED, "Versions of its prompt", name=None),
    Dependants("personas.SkillBinding.persona", Consequence.DELETED, "Its bindings to skills"),
    Dependants("personas.FleetBinding.persona", Consequence.DELETED, "Its bindings to sub-agents"),
    *(
        Dependants(
            reference,
            Consequence.DELETED,
            "Its Claude Code settings",
            ~Q(config={}),
            name=lambda layer: ", ".join(layer.config),
        )
        for reference in ("personas.PersonaConfig.persona", "personas.AccountConfig.account")
    ),
    *(
        Dependants(
            "personas.FleetBinding.agent_slug",
            Consequence.BROKEN,
            "Personas that have it as a sub-agent",
            name=lambda binding: binding.persona.name,
            target=target,
            matching=matching,
        )
        for target, matching in ((Persona, _fleets_with), (CatalogueAgent, None))
    ),
    Dependants(
        "personas.SkillBinding.skill_pack_slug",
        Consequence.BROKEN,
        "Personas that have this skill",
        name=lambda binding: binding.persona.name,
        target=SkillPack,
    ),
]
