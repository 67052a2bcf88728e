"""The part of a launch that lets a limit pause it, now or later."""

from automation.budgets import limits
from claude_code.hooks import hook_proof, pausing
from claude_code.launching.launch import LaunchPart
from sessions_app.launch.context import LaunchContext


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    """Only a limit switches on hooks that the user's settings have switched off."""
    if limits.of(context.session):
        return pausing.launch_part(context.scripts)
    config = context.config
    if config.managed.hook_blocker or (config.disables_hooks and not hook_proof.is_needed(others)):
        return LaunchPart()
    return pausing.dormant_part(context.scripts)
