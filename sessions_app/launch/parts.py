"""The built-in parts of an agent's launch. `commander_site.wiring` lists them, with other apps' parts."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from claude_code.config_folder import daemon
from claude_code.hooks import hook_settings
from claude_code.launching import launch, routing, tunables
from claude_code.launching.launch import LaunchPart
from claude_code.launching.tunables import Choice
from common.errors import Conflict
from core import accounts, cli_program
from core.models import Pool
from personas import descriptor, model_pins, recipe
from sessions_app.launch.context import LaunchContext
from vault import grants
from vault.integrations import services as integrations
from vault.models import Integration

PartMaker = Callable[[LaunchContext], LaunchPart]

PERMISSION_MODE = "permission_mode"
BLANK_RECEIPT: dict[str, Any] = {
    **dict.fromkeys(["persona", "prompt_version", "tools"]),
    **{name: [] for name in ("skills", "mcp_servers", "agents", "disallowed_tools", "dropped", "notes")},
    "model": "",
    "agents_gated": False,
    "sandbox": False,
}


def conversation(context: LaunchContext) -> LaunchPart:
    if context.forks:
        return launch.forked_conversation(context.source_id, context.conversation_id)
    make = launch.resumed_conversation if context.resumes else launch.new_conversation
    part = make(context.conversation_id)
    if context.starts_over:
        warning = f"The transcript of {context.source_id} holds no message, so this is a new conversation."
        return dataclasses.replace(part, warnings=[warning])
    return part


def account_pins(context: LaunchContext) -> dict[str, routing.ModelPin]:
    """The account's model pins. A provider_override replaces them, with the rest of its routing."""
    if context.session.provider_override:
        return {}
    return routing.model_pins(
        routing.own_variables(context.config.settings, accounts.variables(context.account))
    )


def model(context: LaunchContext) -> LaunchPart:
    session, role = context.session, context.recipe.role
    if session.model_override or role is None:
        return launch.model(session.model_override or "")
    if pin := model_pins.followed(session.persona, role.model, account_pins(context)):
        receipt = {"model": pin.model, "notes": [model_pins.note(role.name, pin)]}
        return dataclasses.replace(launch.model(pin.alias), receipt=receipt)
    return launch.model(role.model)


def permission_mode(context: LaunchContext) -> Choice:
    """Chooses the permission mode: the launcher's, else a layer's, else the user's own, but never the CLI's.

    A resume is no looser than the session last was, unless the launcher or the session's own layer says so.
    """
    layered = context.recipe.config.choices.get(PERMISSION_MODE)
    label = descriptor.get().tunables[PERMISSION_MODE].label
    if asked := "bypassPermissions" if context.options.dangerous else context.options.permission_mode:
        beaten = [*layered.overrides, layered.layer] if layered else []
        return Choice(PERMISSION_MODE, label, asked, "launcher", beaten)
    own = context.config.default_permission_mode
    settled = layered or Choice(
        PERMISSION_MODE, label, own, "default" if own == "manual" else "own settings", []
    )
    last = context.options.loosest_mode
    if settled.layer != "session" and launch.is_looser(settled.value, than=last):
        return Choice(PERMISSION_MODE, label, last, "last launch", [*settled.overrides, settled.layer])
    return settled


def permissions(context: LaunchContext) -> LaunchPart:
    mode = launch.permission_mode(permission_mode(context).value)
    return launch.combine([mode, launch.dangerous()]) if context.options.dangerous else mode


def tuning(context: LaunchContext) -> LaunchPart:
    config = context.recipe.config
    choices = config.choices | {PERMISSION_MODE: permission_mode(context)}
    shown = [dataclasses.asdict(choices[key]) for key in descriptor.get().tunables if key in choices]
    notes = [] if config.enabled else ["No layer of settings applies, because cc_config_enabled is off."]
    return launch.combine(
        [
            tunables.emit(descriptor.get(), config, without=PERMISSION_MODE),
            recipe.reported(config.dropped),
            LaunchPart(receipt={"config": shown, "notes": notes}),
        ]
    )


def role(context: LaunchContext) -> LaunchPart:
    session, chosen = context.session, context.recipe
    if chosen.role:
        return recipe.part(
            role=chosen.role,
            prompt=chosen.prompt,
            persona=session.persona,
            runtime_dir=context.runtime,
            pins=account_pins(context),
        )
    if gone := session.persona_snapshot:
        return LaunchPart(warnings=[f"The persona {gone['name']} was deleted, so this is plain Claude Code."])
    return LaunchPart()


def provider_routing(name: str, *, host_id: int | None, pool: Pool | None = None) -> dict[str, str] | None:
    """The variables that bill a provider, if the machine that they are for may have its key."""
    if not name:
        return None
    integration = Integration.objects.filter(name=name, provider="anthropic", enabled=True).first()
    if integration is None:
        raise Conflict(
            f"provider_override is {name!r}, but no enabled Anthropic integration has that name. "
            "Add one in admin, or clear the field.",
            code="NO_PROVIDER",
        )
    grants.require(integration, host_id, pool)
    values = integrations.values(integration)
    return {routing.API_KEY: values["api_key"], "ANTHROPIC_BASE_URL": values["base_url"]}


def billing(context: LaunchContext) -> LaunchPart:
    account = context.account
    pinned = routing.pinned_routing(
        config=context.config,
        account_variables=accounts.variables(account),
        instead=provider_routing(
            context.session.provider_override, host_id=context.host_id, pool=context.coming_pool
        ),
        shell_variables=context.node.shell.login().cli_variables,
        runtime_dir=context.runtime,
    )
    warnings = routing.project_warnings(context.config)
    for problem in (*context.config.problems, *context.config.managed.problems):
        warnings.append(f"{problem} This launch was planned without it.")
    if stray := accounts.stray_variables(account):
        warnings.append(
            f"Your shell sets {', '.join(sorted(stray))}, which agents do not inherit. "
            f"To use that, copy it to the account {account} on the Accounts page."
        )
    return launch.combine(
        [
            pinned,
            LaunchPart(
                warnings=warnings,
                receipt={"account": account.name, "provider": context.session.provider_override or None},
            ),
        ]
    )


def callbacks(context: LaunchContext) -> LaunchPart:
    files = hook_settings.hook_files(
        socket_path=Path(context.node.launches.hook_socket()),
        launch_id=str(context.launch_id),
        token=context.hook_token,
    )
    return launch.combine(
        [files, hook_settings.hook("UserPromptSubmit", context.scripts, in_background=True)]
    )


def program(context: LaunchContext) -> LaunchPart:
    status = cli_program.status(context.host_id)
    facts = LaunchPart(
        warnings=[status.problem] if status.problem else [], receipt={"cli_version": status.version}
    )
    return launch.combine([launch.house_rules(), facts])


# A maker also runs for previews, so it must have no side effect. It may raise a Refusal.
makers: list[PartMaker] = []  # set in commander_site.wiring
# A finisher is a maker that is also given the sum of the parts before it.
finishers: list[Callable[[LaunchContext, LaunchPart], LaunchPart]] = []


def of_agent(context: LaunchContext) -> LaunchPart:
    total = launch.combine(maker(context) for maker in makers)
    for finisher in finishers:
        total = launch.combine([total, finisher(context, total)])
    return launch.combine([total, launch.settings_file(total, context.runtime)])


def of_attachment(context: LaunchContext) -> LaunchPart:
    """The part that attaches to a background agent.

    The agent is the daemon's, and keeps the model, settings and permissions that it started with.
    """
    worker, account = context.worker, context.account
    assert worker is not None
    own = {name: value for name, value in accounts.variables(account).items() if name != routing.API_KEY}
    mode = "bypassPermissions" if worker.is_dangerous else ""
    receipt = {
        "account": account.name,
        "cli_version": worker.cli_version,
        "permission_mode": mode,
        "config": [],
        "notes": ["Attached to Claude Code's background service, so none of Commander's settings apply."],
    }
    is_capped = context.session.budget_usd is not None
    warnings = ["The spend cap does not apply to an attached agent."] if is_capped else []
    ours = LaunchPart(
        variables=own | account.config.variables, receipt=receipt, warnings=warnings, permission_mode=mode
    )
    return launch.combine([daemon.attach(worker), ours])


def receipt_of(total: LaunchPart) -> dict[str, Any]:
    """A launch's receipt. A shell has none."""
    return BLANK_RECEIPT | dict(total.receipt) | {"flags": list(total.flags)} if total.receipt else {}
