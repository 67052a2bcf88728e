"""The parts of an agent's launch. Apps above this one add theirs with `register`."""

import secrets
from collections.abc import Callable
from pathlib import Path

from claude_code import hooks, launch, routing
from claude_code.launch import LaunchPart
from core import accounts, cli_program, shell
from sessions_app import places
from sessions_app.launch.context import LaunchContext

PartMaker = Callable[[LaunchContext], LaunchPart]


def conversation(context: LaunchContext) -> LaunchPart:
    make = launch.resumed_conversation if context.resumes else launch.new_conversation
    return make(context.conversation_id)


def model(context: LaunchContext) -> LaunchPart:
    persona = context.session.persona
    return launch.model(context.session.model_override or (persona.model if persona else ""))


def permissions(context: LaunchContext) -> LaunchPart:
    if context.options.dangerous:
        return launch.combine([launch.permission_mode("bypassPermissions"), launch.dangerous()])
    return launch.permission_mode(
        context.options.permission_mode or context.account.config.default_permission_mode()
    )


def role(context: LaunchContext) -> LaunchPart:
    persona = context.session.persona
    if persona is None or not persona.current_prompt.strip():
        return LaunchPart()
    return launch.standing_instructions(persona.current_prompt, context.places.runtime)


def billing(context: LaunchContext) -> LaunchPart:
    account = context.account
    pinned = routing.pinned_routing(
        config=account.config,
        account_variables=accounts.variables(account),
        shell_variables=shell.login().variables,
        runtime_dir=context.places.runtime,
    )
    warnings = routing.project_warnings(Path(context.cwd), account.config)
    if stray := accounts.stray_variables(account):
        warnings.append(
            f"Your shell sets {', '.join(sorted(stray))}, which agents do not inherit. "
            f"To use that, copy it to the account {account} on the Accounts page."
        )
    return launch.combine([pinned, LaunchPart(warnings=warnings, receipt={"account": account.name})])


def callbacks(context: LaunchContext) -> LaunchPart:
    files = hooks.hook_files(
        socket_path=places.hook_socket(), launch_id=str(context.places.launch_id), token=secrets.token_hex(32)
    )
    return launch.combine([files, hooks.hook("UserPromptSubmit", context.places.runtime)])


def program(context: LaunchContext) -> LaunchPart:
    status = cli_program.status()
    facts = LaunchPart(
        warnings=[status.problem] if status.problem else [], receipt={"cli_version": status.version}
    )
    return launch.combine([launch.house_rules(), facts])


_makers: list[PartMaker] = [conversation, model, permissions, role, billing, callbacks, program]


def register(maker: PartMaker) -> None:
    """`maker` also runs for previews, so it must have no side effect. It may raise a Refusal."""
    _makers.append(maker)


def of_agent(context: LaunchContext) -> LaunchPart:
    total = launch.combine(maker(context) for maker in _makers)
    return launch.combine([total, launch.settings_file(total, context.places.runtime)])
