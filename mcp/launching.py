"""What a persona's bindings add to a launch."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from claude_code.hooks.hook_settings import Scripts
from claude_code.launching import launch
from claude_code.launching import mcp as cli
from claude_code.launching.launch import LaunchPart, Undo
from common.errors import Conflict, Refusal
from core import audit, people
from core.models import Pool
from mcp import credentials, listing, policy, relay, tokens
from mcp.connections import leases
from mcp.models import ALLOWED, ASKS, McpBinding
from personas import fleet, recipe
from personas.models import Persona

UNDO = "mcp-tokens"
LIST_FRESH_FOR = timedelta(days=1)
FAILURE_FRESH_FOR = timedelta(minutes=5)


def part(
    *,
    launcher: audit.Actor | None,
    persona: Persona | None,
    dangerous: bool,
    cwd: str,
    launch_id: UUID,
    scripts: Scripts,
    host_id: int | None,
    held_to: Mapping[str, policy.Reach] | None = None,
    pool: Pool | None = None,
    owner: people.Someone = None,
) -> LaunchPart:
    """The part for a persona's servers. Only a real launch has a `launcher`, and gets their secrets.

    Bindings are read as they are now, so that a resume never regains a lost right.
    """
    if launcher is not None:
        _refresh_tools(launcher, persona, cwd, host_id, owner)
    access = policy.connected(policy.of(persona, host_id, pool), owner)
    if held_to is not None:
        access = policy.narrowed(access, held_to)
    notes = _fleet_notes(persona) if persona else []
    if not access.is_strict:
        return LaunchPart(receipt={"notes": notes})
    if dangerous and access.asking:
        reasons = "; ".join(f"{grant.slug}, as {grant.approval_reason}" for grant in access.asking)
        raise Conflict(
            f"{persona} cannot skip permissions, because an MCP server needs approval: {reasons}. "
            "Launch it without Dangerous, or have an admin change the binding.",
            code="APPROVAL_REQUIRED",
            blocksDangerousSkip=True,
        )
    entries = {grant.slug: credentials.entry(grant.server) for grant in access.grants}
    notes += [note for grant in access.grants for note in _approval_notes(grant)]
    notes += [
        f"{grant.slug} is limited to: {', '.join(grant.tools) or 'no tools'}."
        for grant in access.grants
        if grant.tools is not None
    ]
    if not entries:
        notes.append("It has no MCP server: its bindings leave out the user's own.")
    secret_steps = []
    if launcher is not None:
        borrower = leases.Borrower(launch_id, owner, host_id)
        secret_steps.append(functools.partial(_with_credentials, launcher, access.grants, borrower, scripts))
    return launch.combine(
        [
            cli.part(entries, [grant.limits for grant in access.grants], scripts.folder),
            *(leases.gate(grant.slug, scripts) for grant in access.grants if grant.server.signs_in),
            recipe.reported(access.dropped),
            LaunchPart(
                warnings=access.warnings,
                undo=[Undo(UNDO, str(launch_id))],
                receipt={"mcp_servers": list(entries), "notes": notes},
                secret_steps=secret_steps,
            ),
        ]
    )


def release(launch_id: str) -> None:
    """Takes back what a launch was given."""
    leases.release(launch_id)
    tokens.release(launch_id)


def _approval_notes(grant: policy.Grant) -> list[str]:
    notes = []
    if grant.default_reason:
        but = f" but {', '.join(grant.named(ALLOWED))}" if grant.named(ALLOWED) else ""
        notes.append(f"{grant.slug} asks before each tool{but}, as {grant.default_reason}.")
    elif asking := grant.named(ASKS):
        notes.append(f"{grant.slug} asks before: {', '.join(asking)}.")
    if grant.tools is None and grant.switched_off:
        notes.append(f"{grant.slug} may not use: {', '.join(grant.switched_off)}.")
    return notes


def _fleet_notes(persona: Persona) -> list[str]:
    slugs = persona.fleet_bindings.filter(enabled=True).values_list("agent_slug", flat=True)
    members = [slug.removeprefix(fleet.PREFIX) for slug in slugs if slug.startswith(fleet.PREFIX)]
    bound = McpBinding.objects.filter(persona__in=members).values_list("persona_id", flat=True)
    return [
        f"As a sub-agent, {member} has this session's MCP servers and limits, not its own bindings."
        for member in sorted(set(bound))
    ]


def _refresh_tools(
    actor: audit.Actor, persona: Persona | None, cwd: str, host_id: int | None, owner: people.Someone
) -> None:
    """Lists the tools of each server whose limits depend on them, unless that was done lately."""
    for grant in policy.connected(policy.of(persona, host_id), owner).grants:
        server = grant.server
        fresh_for = FAILURE_FRESH_FOR if server.problem else LIST_FRESH_FOR
        is_due = server.checked_at is None or server.checked_at + fresh_for < timezone.now()
        if is_due and (grant.follows_hints or grant.tools or grant.binding.tool_modes):
            listing.check(actor=actor, server=server, cwd=cwd, host_id=host_id, person=owner or audit.SYSTEM)


def _with_credentials(
    actor: audit.Actor,
    grants: Sequence[policy.Grant],
    borrower: leases.Borrower,
    scripts: Scripts,
    total: LaunchPart,
) -> LaunchPart:
    """The launch with its secrets in the config file. A server that gets none is left out."""
    entries, dropped, warnings = {}, [], []
    files: dict[str, str | bytes] = {}
    for grant in grants:
        slug = grant.slug
        try:
            connection = credentials.connect(
                actor=actor,
                server=grant.server,
                launch_id=borrower.launch_id,
                host_id=borrower.host_id,
                person=borrower.owner,
            )
        except Refusal as refusal:
            dropped.append(policy.left_out(slug, str(refusal)))
        else:
            entry = connection.entry
            if connection.token and grant.server.is_stdio:
                entry = relay.around(entry, slug, connection.token, scripts, borrower.host_id)
                files |= relay.files()
            elif connection.token:
                entry = cli.renewing(entry, slug, scripts)
            elif connection.signed_in:
                entry = leases.renewing(entry, slug, scripts)
                files |= leases.grant(
                    actor=actor, borrower=borrower, server=grant.server, tokens=connection.signed_in
                )
            entries[slug] = entry
            warnings += connection.warnings
    files[cli.CONFIG_FILE] = cli.config(entries)
    added = launch.combine([recipe.reported(dropped), LaunchPart(files=files, warnings=warnings)])
    total = launch.combine([total, added])
    receipt = {**total.receipt, "mcp_servers": list(entries)}
    return dataclasses.replace(total, receipt=receipt)
