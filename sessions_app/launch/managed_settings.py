"""What an organisation's managed settings mean for a launch."""

from urllib.parse import urlsplit

from claude_code.config_folder.config import ManagedSettings
from claude_code.hooks import hook_proof
from claude_code.launching import routing
from claude_code.launching.launch import LaunchPart, combine
from common.errors import Conflict
from sessions_app.launch.context import LaunchContext

NEEDS_HOOKS = "a spend cap, a budget or a limit on tools cannot be enforced"
REMEDY = "Launch without them, or ask whoever manages Claude Code here to allow hooks."
HOOKS_DID_NOT_RUN = f"Claude Code did not run Commander's hooks, so {NEEDS_HOOKS}. It was stopped. {REMEDY}"


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    return combine([_proof_of_hooks(context, others), _managed_routing(context.config.managed)])


def _proof_of_hooks(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    if not hook_proof.is_needed(others):
        return LaunchPart()
    managed = context.config.managed
    if blocker := managed.hook_blocker:
        raise Conflict(
            f"The managed settings in {managed.folder} set {blocker}, so {NEEDS_HOOKS}. {REMEDY}",
            code="HOOKS_BLOCKED",
        )
    return hook_proof.part(context.runtime)


def _managed_routing(managed: ManagedSettings) -> LaunchPart:
    routed = routing.routing_in(managed.variables)
    named = [_shown(name, value) for name, value in routed.items()]
    if managed.settings.get("apiKeyHelper"):
        named.append("apiKeyHelper")
    if not named:
        return LaunchPart()
    note = f"The managed settings in {managed.folder} set {', '.join(named)}, whatever the account says."
    return LaunchPart(receipt={"notes": [note]})


def _shown(name: str, value: str) -> str:
    """A routing variable as the receipt shows it.

    An endpoint is shown without its credentials and its query. Any other value may be a secret.
    """
    if not name.endswith("_URL"):
        return name
    try:
        address = urlsplit(value)
    except ValueError:
        return name
    return f"{name} to {address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
