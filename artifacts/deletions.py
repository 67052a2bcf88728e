"""What deleting an artifact or a screenshot does, and what other deletions do to screenshots."""

from artifacts import listing
from artifacts.models import Artifact, Screenshot
from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted

DECLARATIONS: list[Declaration] = [
    Deletable(
        "artifact",
        Artifact,
        "The agent's own file stays where it is.",
        roles.OPERATE,
        visible=lambda user: listing.visible(),
    ),
    Deletable("screenshot", Screenshot, "Its files go, annotations included.", roles.OPERATE),
    Dependants("artifacts.Version.artifact", Consequence.DELETED, "Stored versions", name=None),
    Dependants(
        "artifacts.Screenshot.project", Consequence.CHANGED, "Screenshots that lose their project", name=None
    ),
    Unlisted(["artifacts.Screenshot.session_id"], because="it stays in its project's gallery"),
]
