"""Puts one question to `claude -p`, billed to an account."""

import tempfile
from pathlib import Path

from claude_code.config_folder.config import ConfigDir
from claude_code.launching import routing
from claude_code.program import one_shot
from claude_code.program.one_shot import ModelAnswer, Question
from common import processes
from common.home import private_folder
from common.processes import CutShort
from node.accounts import config_files
from node.shell import cli, login_shell


def ask(
    question: Question,
    config: ConfigDir,
    variables: dict[str, str],
    instead: dict[str, str] | None,
    home: Path,
) -> ModelAnswer:
    config_files.require(config.settings_file)  # it may say who is billed
    exported = login_shell.login().cli_variables
    with tempfile.TemporaryDirectory(dir=private_folder(home / "questions")) as name:
        folder, program = Path(name), cli.path()
        pinned = routing.pinned_routing(
            config=config_files.read_config(config),
            account_variables=variables,
            shell_variables=exported,
            runtime_dir=folder,
            instead=instead,
        )
        call = one_shot.part(question, pinned, folder)
        for file_name, content in call.files.items():
            (folder / file_name).write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            outcome = processes.run(
                [program, *call.flags],
                env={**routing.without_routing(exported), **call.variables},
                cwd=folder,
                stdin=one_shot.message(question).encode(),
                timeout_s=question.timeout_s,
            )
        except OSError as error:
            return ModelAnswer(problem=f"{program} could not be run: {error}")
    if outcome.cut_short is CutShort.TIME:
        return ModelAnswer(problem=f"Claude Code did not answer in {question.timeout_s:g} seconds.")
    if answer := one_shot.read_answer(question, outcome.output.decode(errors="replace")):
        return answer
    errors = outcome.errors.decode(errors="replace").strip()
    return ModelAnswer(problem=errors[-300:] or f"Claude Code exited with code {outcome.code}.")
