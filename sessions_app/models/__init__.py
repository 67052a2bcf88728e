from sessions_app.models.baselines import Baseline
from sessions_app.models.launches import AGENT_MODES, Launch, LaunchMode
from sessions_app.models.personal import LaunchChoices, ReadMark
from sessions_app.models.prompts import EDIT_HOLD, PROMPTS_TOPIC, QueuedPrompt
from sessions_app.models.sessions import SESSIONS_TOPIC, ConversationSpan, Session
from sessions_app.models.spending import BUDGETS_TOPIC, SharedBudget
from sessions_app.models.turns import Turn

__all__ = [
    "AGENT_MODES",
    "BUDGETS_TOPIC",
    "EDIT_HOLD",
    "PROMPTS_TOPIC",
    "SESSIONS_TOPIC",
    "Baseline",
    "ConversationSpan",
    "Launch",
    "LaunchChoices",
    "LaunchMode",
    "QueuedPrompt",
    "ReadMark",
    "Session",
    "SharedBudget",
    "Turn",
]
