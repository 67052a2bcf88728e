"""What ceasing to follow a manifest does."""

from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from personas.governance.models import Subscription

DECLARATIONS: list[Declaration] = [
    Deletable("manifest-source", Subscription, "The skills and agent files that came from it go."),
    Dependants("governance.Subscription.integration", Consequence.DELETED, "Manifest sources"),
    Dependants(
        "governance.Governed.subscription",
        Consequence.CHANGED,
        "Personas that become disabled and editable",
        name=lambda member: member.persona.name,
    ),
    Unlisted(["governance.Governed.persona"], because="it only says where the persona came from"),
]
