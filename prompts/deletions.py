"""What deleting a saved prompt does, and what deleting a project does to its saved prompts."""

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants
from prompts.models import SavedPrompt

DECLARATIONS: list[Declaration] = [
    Deletable("saved-prompt", SavedPrompt, "It goes from everyone's library.", roles.OPERATE),
    Dependants("prompts.SavedPrompt.project", Consequence.CHANGED, "Saved prompts that become global"),
]
