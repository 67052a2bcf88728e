"""The role and the settings of a launch. A resume keeps those that its conversation began with."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from claude_code.launching.tunables import Resolution
from core.models import Account
from personas import layers
from personas.recipe import Role
from sessions_app.models import LaunchMode, Session

FORGOTTEN: dict[str, Any] = {"persona_snapshot": None, "persona_prompt": "", "config_snapshot": None}


@dataclass(frozen=True)
class Recipe:
    role: Role | None = None
    prompt: str = ""
    lower_layers: dict[str, dict[str, Any]] = field(default_factory=dict)
    config: Resolution = field(default_factory=Resolution)

    def store_on(self, session: Session) -> None:
        session.persona_snapshot = dataclasses.asdict(self.role) if self.role else None
        session.persona_prompt, session.config_snapshot = self.prompt, self.lower_layers


def of(session: Session, account: Account, *, mode: LaunchMode) -> Recipe:
    if not mode.starts_agent:
        return Recipe()
    # An evaluation gives each run its variant's recipe beforehand.
    if (mode != LaunchMode.NEW or session.is_evaluation) and session.config_snapshot is not None:
        role = Role(**session.persona_snapshot) if session.persona_snapshot else None
        prompt, lower = session.persona_prompt, session.config_snapshot
    else:
        persona = session.persona
        role, prompt = (Role.of(persona), persona.current_prompt) if persona else (None, "")
        lower = layers.below_session(account, persona)
    return Recipe(
        role, prompt, lower, layers.resolve({**lower, "session": session.cc_config}, account.host_id)
    )


def persona_state(session: Session) -> str | None:
    """Whether the persona is still what the session's conversation began with."""
    if not session.persona_snapshot:
        return None
    if session.persona is None:
        return "deleted"
    is_same = session.persona.recipe_changed_at.isoformat() == session.persona_snapshot["recipe_changed_at"]
    return "current" if is_same else "changed"
