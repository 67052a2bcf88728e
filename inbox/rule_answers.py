"""Answers the requests that a project's rules name.

No agent is given a rule. One that the CLI held would also run in plan mode, and could not be taken back.
The CLI applies its own rules first, and asks about the rest; a project's rule then answers as a person would.
"""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from claude_code.hooks import approvals, hook_settings
from claude_code.hooks.approvals import Output, Request
from claude_code.launching.launch import LaunchPart
from core import audit, changes
from inbox import cards, request_cards
from inbox.models import RULES_TOPIC, Card, Rule
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Session

ACTOR = "(project rule)"


def candidate_for(session: Session, request: Request) -> str:
    """The rule that could answer a request, whether or not it exists. Empty if only a person may."""
    if not request.yields_to_a_rule or obstacle(session, request):
        return ""
    return request_cards.rule(request)


def obstacle(session: Session, request: Request) -> str:
    """Why no rule may answer a request, as a sentence. Empty if one may."""
    node = session.last_launch.node
    # The CLI names the link's folder, wherever the link leads.
    if request.path_to_read and node.files.is_through_link(request.path_to_read, request.cwd):
        return "No rule applies, since this path goes through a symbolic link."
    account, read = session.resolved_account, node.accounts.read_config
    if account is None:
        return "No rule applies, since this session has no account."
    config_dir, cwd = account.on(session.host_id).config, session.last_launch.cwd or session.project.path
    configs = [read(config_dir, path) for path in {session.project.path, cwd}]
    if any(config.managed.forbids_other_rules for config in configs):
        return "No rule applies, since your organisation's managed settings allow only their own rules."
    if request.may_hide_an_ask_rule and any(config.may_ask_about_commands for config in configs):
        return "No rule applies, since an “ask” rule in your settings may match part of this."
    if any(approvals.has_deciding_hook(config.layers, request.tool) for config in configs):
        return "No rule applies, since a PermissionRequest hook in your settings may deny this."
    runtime = node.launches.runtime_folder(str(session.launch_id)) if session.launch_id else ""
    if node.accounts.has_denying_extension(config_dir, cwd, runtime, request.tool):
        return "No rule applies, since the PermissionRequest hook of a plugin, skill or agent may deny this."
    return ""


def answer(session: Session, request: Request) -> Output | None:
    """Allows a request that one of the project's rules names."""
    if not exists(session, request_cards.rule(request)):
        return None
    return request.allowed() if _apply(session, candidate_for(session, request)) else None


def answer_card(card: Card) -> None:
    """Allows a pending card's request, if one of its project's rules names it."""
    if card.session is None or not is_offered_on(card):
        return
    with transaction.atomic():
        is_first = cards.close(card, by=ACTOR, answer=cards.Answer(request_cards.ALLOW))
        if not (is_first and _apply(card.session, card.rule)):
            transaction.set_rollback(True)


def is_offered_on(card: Card) -> bool:
    return any(action["id"] == request_cards.ALLOW_PROJECT for action in card.actions)


def exists(session: Session, text: str) -> bool:
    return _covering(session, text).exists()


def is_confined(session: Session, text: str) -> bool:
    """Whether a rule's request would run in a sandbox or a pool. A sandbox holds only commands."""
    launch = session.last_launch
    return (launch.sandbox and approvals.is_for_command(text)) or bool(launch.host and launch.host.pool_id)


def _covering(session: Session, text: str) -> QuerySet[Rule]:
    named = Rule.objects.filter(project=session.project_id, digest=Rule.digest_of(text))
    return named if is_confined(session, text) else named.filter(confined_only=False)


def launch_part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    """The hook through which a launch that never asks follows the rules for commands."""
    if others.permission_mode != approvals.NEVER_ASKS:
        return LaunchPart()
    return hook_settings.hook(approvals.EARLY_EVENT, context.scripts, matcher="Bash")


def on_tool_use(call: HookCall) -> Output | None:
    """Allows a command early. The CLI's own `deny` and `ask` rules still come after this."""
    request = Request.parse(call.payload)
    text = request_cards.rule(request)
    if request.permission_mode != approvals.NEVER_ASKS or not exists(call.session, text):
        return None
    is_allowed = not obstacle(call.session, request) and _apply(call.session, text)
    return approvals.ALLOWED_EARLY if is_allowed else None


def answer_waiting(rule: Rule) -> None:
    """Allows the pending requests that a new rule names."""
    for card in cards.pending().filter(session__project=rule.project_id, rule=rule.rule):
        answer_card(card)


def _apply(session: Session, text: str) -> bool:
    """Records a use of the project's rule with this text. False if there is none, or it does not apply."""
    # A sub-agent may report a mode of its own while its session plans.
    if session.last_launch.latest_permission_mode == "plan":
        return False
    named = _covering(session, text)
    rule = named.first()
    if rule is None:
        return False
    with transaction.atomic():
        if not named.update(uses=F("uses") + 1, last_used_at=timezone.now()):  # revoked just now
            return False
        audit.record(ACTOR, "rule.apply", rule, session=session.pk, author=rule.author)
        changes.announce(RULES_TOPIC)
    return True
