"""The data that the operations on the shell give."""

from dataclasses import dataclass, field

from claude_code.program.installation import Alias
from common.errors import Conflict, Unavailable

CLI_VARIABLE = "COMMANDER_CLAUDE_BIN"


class NoProgram(Conflict):
    """There is no Claude Code that can be run."""

    code = "NO_CLI"


class ProbeFailed(Unavailable):
    """The CLI could not be run, or gave no usable answer."""


@dataclass(frozen=True)
class LoginShell:
    """The user's shell, and what it exports."""

    shell: str
    variables: dict[str, str]
    problem: str  # why the shell's own exports are missing, if they are
    read_at: float
    claude_alias: Alias = field(default_factory=Alias)

    @property
    def cli_variables(self) -> dict[str, str]:
        """What the CLI is given when the user types `claude`, with any variables that an alias adds."""
        return self.variables | self.claude_alias.variables


@dataclass(frozen=True)
class CliStatus:
    """Which Claude Code runs, and its version."""

    path: str | None
    version: str | None
    problem: str | None


@dataclass(frozen=True)
class Machine:
    """What a machine has, apart from Claude Code."""

    system: str
    git_version: tuple[int, int] | None
    free_bytes: int
    shell_problem: str
