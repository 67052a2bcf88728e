"""What ceasing to follow a manifest does."""

from core import deletion
from core.deletion import Deletable, Dependants, Outcome
from personas.governance.models import Subscription

deletion.register(
    Deletable("manifest-source", Subscription, "The skills and agent files that came from it go."),
    Dependants("governance.Subscription.integration", Outcome.DELETED, "Manifest sources"),
    Dependants(
        "governance.Governed.subscription",
        Outcome.CHANGED,
        "Personas that become disabled and editable",
        name=lambda member: member.persona.name,
    ),
)
deletion.leave_unlisted("governance.Governed.persona", because="it only says where the persona came from")
