"""Lets a pool's container reach the services that a launch is given.

No address is read from the container, where an agent could name any.
"""

from collections.abc import Mapping

from claude_code.launching import routing
from common.locks import KeyedLocks
from core import accounts, audit
from core.models import Account, Host
from mcp import credentials, policy
from sessions_app.launch import parts
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Launch
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import name_of

_opening = KeyedLocks()  # by a host's id, or a launch could close what a later one has just opened


def open_for(actor: audit.Actor, context: LaunchContext) -> None:
    """What earlier launches were given stays open only if another still runs there."""
    host = Host.objects.select_related("pool").get(pk=context.host_id) if context.host_id else None
    if not (host and host.pool):
        return
    variables = _variables(context)
    urls = [*variables.values(), *_mcp_endpoints(actor, context, variables)]
    others = Launch.objects.filter(host=host).exclude(state=Launch.State.ENDED).exclude(pk=context.launch_id)
    with _opening[host.pk]:
        engines.of(host.pool).filter_network(name_of(host), urls, keeps_earlier=others.exists())


def _variables(context: LaunchContext) -> dict[str, str]:
    lender = Account.objects.get(pk=context.account.pk)
    own = routing.own_variables(accounts.config_of(lender).settings, accounts.variables(lender))
    provider = context.session.provider_override if context.options.mode.starts_agent else ""
    instead = parts.provider_routing(provider, host_id=context.host_id)
    return routing.without_routing(own) | instead if instead else own


def _mcp_endpoints(actor: audit.Actor, context: LaunchContext, variables: Mapping[str, str]) -> list[str]:
    if context.session.is_evaluation or not context.options.mode.starts_agent:
        return []
    access = policy.of(context.session.persona, context.host_id)
    if context.held_to and context.held_to.servers is not None:
        access = policy.narrowed(access, context.held_to.servers)
    return [credentials.endpoint(actor, grant.server, variables) for grant in access.grants]
