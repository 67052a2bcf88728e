"""Gives a launch its persona's MCP servers, and a running agent fresh tokens for them."""

import logging
from collections.abc import Mapping
from typing import Any

from claude_code.launching.launch import LaunchPart
from common.errors import NotFound, Refusal
from mcp import launching, relay, tokens
from mcp.connections import leases
from mcp.models import AUTHORIZATION
from sessions_app import locks
from sessions_app.hook_server import HookCall
from sessions_app.launch import mcp_gate
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Session

logger = logging.getLogger(__name__)


def part(context: LaunchContext) -> LaunchPart:
    if context.session.is_evaluation:
        return LaunchPart()
    is_pooled = context.worktree and context.worktree.is_pooled
    return launching.part(
        launcher=context.launcher,
        persona=context.session.persona,
        dangerous=bool(context.options.dangerous),
        cwd=context.cwd if is_pooled else context.session.project.path,
        launch_id=context.launch_id,
        scripts=context.scripts,
        host_id=context.host_id,
        held_to=context.held_to.servers if context.held_to else None,
        pool=context.coming_pool,
        owner=context.session.owner,
    )


def headers(call: HookCall) -> Mapping[str, str]:
    """Answers the CLI's request for a server's headers.

    With no answer, the CLI goes on with the token that the launch gave it.
    """
    borrower = mcp_gate.borrower(call.session)
    try:
        if lease := leases.find(borrower.launch_id, mcp_gate.slug_of(call)):
            return {AUTHORIZATION: f"Bearer {leases.hand_over(lease, borrower).access_token}"}
        return _renewed(call).presented
    except Refusal:
        return {}


def relay_token(call: HookCall) -> Mapping[str, Any]:
    if call.payload.get("format") != relay.FORMAT:
        return {"refused": "This session is from another release of Commander. Stop and resume it."}
    try:
        return relay.answer(_renewed(call), call.session.host_id)
    except Refusal as refusal:
        return {"refused": str(refusal)}


def relay_token_in_use(call: HookCall) -> None:
    launch_id, serial = call.session.launch_id, call.payload.get("serial")
    if launch_id and call.payload.get("format") == relay.FORMAT and isinstance(serial, int):
        tokens.release_replaced(launch_id=launch_id, slug=mcp_gate.slug_of(call), serial=serial)


def _renewed(call: HookCall) -> tokens.HeldToken:
    session, slug = call.session, mcp_gate.slug_of(call)
    assert session.launch_id is not None
    try:
        renewed = tokens.renewed(
            actor=f"(session {session.pk})", launch_id=session.launch_id, slug=slug, host_id=session.host_id
        )
    except Refusal as refusal:
        logger.warning("Session %s got no new token for the MCP server %r. %s", session.pk, slug, refusal)
        raise
    if _has_ended(session):
        tokens.release(session.launch_id)
        raise Refusal("The session has ended.")
    return renewed


def _has_ended(session: Session) -> bool:
    """Whether the session's launch is over.

    The lock waits for an ending that began while the token was being minted.
    """
    try:
        with locks.holding(session.pk) as now:
            return not now.is_running or now.launch_id != session.launch_id
    except NotFound:
        return True
