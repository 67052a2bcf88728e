"""Commander's tools. A class's docstring and fields are what the model reads of its tool."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from automation.delegation import verdicts
from sessions_app.hook_server import HookCall
from sessions_app.models import Session

Answer = dict[str, Any]


class Tool(Struct, forbid_unknown_fields=True):
    """The arguments of one call."""

    is_read_only: ClassVar[bool] = False

    @classmethod
    def description(cls) -> str:
        return " ".join(str(cls.__doc__).split())

    def run(self, call: HookCall) -> Answer:
        raise NotImplementedError


class GiveVerdict(Tool):
    """Gives your verdict on the work that you were asked to review. Only this call counts as a verdict,
    and not what you write in your answer. If you call it again, the later verdict stands."""

    is_read_only: ClassVar[bool] = True  # so that it works in plan mode

    decision: Literal["approve", "request_changes"]
    comments: Annotated[
        str, Meta(max_length=verdicts.MAX_COMMENTS, description="What must change. The author reads this.")
    ] = ""

    def run(self, call: HookCall) -> Answer:
        session = call.session
        verdicts.give(
            actor=f"(session {session.pk})", session=session, decision=self.decision, comments=self.comments
        )
        return {"recorded": self.decision}


def of(session: Session) -> dict[str, type[Tool]]:
    """A session's tools, by name. They follow its persona as it is now."""
    leads = session.persona is not None and session.persona.commander_tools
    return {"give_verdict": GiveVerdict} if leads or session.gives_verdict else {}
